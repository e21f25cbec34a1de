// Detects how the page was opened, which decides whether a link or the session snapshot takes precedence.

import { STORAGE_KEY, readItem, writeItem } from "./session_storage.js";

const HISTORY_LENGTH_KEY = `${STORAGE_KEY} entries`;

// In a cross-origin iframe, the only sign of a followed link is that the tab's history has grown.
const previousHistoryLength = Number(readItem(HISTORY_LENGTH_KEY));
addEventListener("pagehide", () => writeItem(HISTORY_LENGTH_KEY, String(history.length)));

/** Return the parts of the URL that can hold a link's parameters. @returns {string} */
export const getLinkParameters = () => location.search + Reflect.get(window, "knnvizReadFragment")();

/** Return whether the page was opened by a link, and not by a reload or the Back button.
 * An iframe always reports "navigate", so its parent is checked too, if that has the same origin.
 * @param {Window} frame
 * @returns {boolean}
 */
export function wasOpenedByLink(frame) {
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (
    frame.performance.getEntriesByType("navigation")
  );
  if (navigation?.type !== "navigate") return false;
  if (frame.parent === frame) return true;
  return frame.frameElement ? wasOpenedByLink(frame.parent) : history.length !== previousHistoryLength;
}
