// The keys that move through slides, in the app and in a lesson page.

/** @type {Record<string, "forward" | "backward">} */
export const CLICKER_KEYS = { PageDown: "forward", PageUp: "backward" };
/** @type {Record<string, "forward" | "backward">} */
const NAVIGATION_KEYS = {
  " ": "forward",
  ArrowRight: "forward",
  ArrowDown: "forward",
  ArrowLeft: "backward",
  ArrowUp: "backward",
};
export const TEXT_FIELDS = "input:not([type=range], [type=checkbox], [type=radio]), textarea, select";
const FIELDS = ".knn-plot, input:not([type=checkbox]), textarea, select, [role=slider], [role=region]";
const CONTROLS = "button, summary, input";

/** Return the direction of Space or an arrow key, unless the focused element needs the key.
 * @param {KeyboardEvent} event
 * @param {boolean} isTabbing Whether the user navigates by Tab. A clicked control has the focus too, but needs no keys.
 */
export function getNavigationDirection(event, isTabbing) {
  const target = /** @type {HTMLElement} */ (event.target);
  const usesKey = event.key === " " || target.closest("[role=radiogroup]");
  const isKeyTaken = target.closest(FIELDS) || (isTabbing && usesKey && target.closest(CONTROLS));
  return isKeyTaken ? undefined : NAVIGATION_KEYS[event.key];
}
