// Class names that stay distinct when they are truncated.
import { createElement } from "../shared/elements.js";

/** Return a label in which the leading words that `name` shares with another class shrink first.
 * So Iris-setosa and Iris-virginica become "I…setosa" and "I…virginica", not "Iris-…" twice.
 * @param {string} name
 * @param {import("../shared/types.js").ClassName[]} classes
 */
export function createClassLabel(name, classes) {
  const prefixes = [...name.matchAll(/[\s_./-](?=.)/g)].map(({ index }) => name.slice(0, index + 1));
  const isShared = (/** @type {string} */ prefix) => classes.some((other) => other.name !== name && other.name.startsWith(prefix));
  const prefix = prefixes.findLast(isShared) ?? "";
  const parts = [prefix, name.slice(prefix.length)].filter(Boolean);
  return createElement("span", { class: "knn-class" }, ...parts.map((part) => createElement("span", {}, part)));
}
