// The legend below a pane.
import { createElement } from "../shared/elements.js";
import { createMarkerIcon } from "./icons.js";

/** @import {ClassName, Pane, Style} from "../shared/types.js" */

/** Return an element for the color bar, for each of `classes`, and for each key of the pane.
 * @param {ClassName[]} classes @param {Style[]} styles @param {Pick<Pane, "keys" | "bar">} pane
 */
export function createLegendItems(classes, styles, { keys, bar }) {
  const items = keys.map(([symbol, text]) => createElement("span", {}, createElement("i", { class: symbol }), text));
  items.unshift(...classes.map(({ slot, name }) => createElement("span", {}, createMarkerIcon(styles[slot]), name)));
  if (bar) {
    const ramp = createElement("i", { class: "ramp", style: `--stops: ${bar.colors}` });
    items.unshift(createElement("span", {}, createElement("b", {}, bar.name), bar.ends[0], ramp, bar.ends[1]));
  }
  return items;
}
