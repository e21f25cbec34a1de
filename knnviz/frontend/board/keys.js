// Keyboard shortcuts: for the whole page, and for the focused board.
import { findEnclosingLayout, hasControlError, isConnected, isDialogOpen } from "../streamlit/dom.js";
import { syncClient } from "../sync/sync_client.js";
import { getRequestedK } from "../sync/optimistic_edits.js";
import { selectClass, createAddEdit } from "./tools.js";

/** @type {Record<string, number[]>} */
const ARROW_DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const TEXT_FIELDS = "input:not([type=range], [type=checkbox]), textarea";

let arrowGestureId = 0; // The repeats of an arrow key are one gesture.
/** The field with text that has been typed but not yet applied. @type {EventTarget | null} */
let editedField = null;

export function listenToPageKeys() {
  document.addEventListener("keydown", handlePageKey);
  addEventListener("input", ({ target }) => (editedField = target), true);
  addEventListener("focusout", () => (editedField = null), true);
  addEventListener("keydown", trackSubmit, true);
}

/** @param {KeyboardEvent} event */
function trackSubmit({ key, target, ctrlKey, metaKey }) {
  if (key === "Enter" && (target instanceof HTMLInputElement || ctrlKey || metaKey)) editedField = null;
}

/** Return whether `field` has no uncommitted or rejected text, so that Ctrl+Z in it applies to the scene.
 * @param {Element} field
 */
function isFieldCommitted(field) {
  return field.role === "combobox" || (field !== editedField && findEnclosingLayout(field) && !hasControlError());
}

/** Add `delta` to the first model's k, within the number of training points. @param {number} delta */
function stepK(delta) {
  const maxK = Math.max(syncClient.frame?.models[0].points ?? 1, getRequestedK(0));
  syncClient.send({ type: "k", model: 0, k: Math.min(Math.max(getRequestedK(0) + delta, 1), maxK) });
}

/** Handle undo, redo, [ and ] for k, H to hide or reveal, and a digit for a class. @param {KeyboardEvent} event */
function handlePageKey(event) {
  const frame = syncClient.frame;
  const target = /** @type {Element} */ (event.target);
  const hasScene = document.querySelector("knn-vote") && !isDialogOpen();
  // AltGr, which some layouts need for brackets, arrives as Ctrl and Alt together.
  const isCommand = event.metaKey || (event.ctrlKey && !event.altKey);
  const isTyping = target.closest(TEXT_FIELDS) && !(isCommand && isFieldCommitted(target));
  // While disconnected, the fields are disabled, and keys meant for one would arrive here.
  if (!frame || !hasScene || isTyping || !(isConnected() || isCommand)) return;
  const key = event.key?.toLowerCase();
  if (isCommand) {
    if (key !== "z" && key !== "y") return;
    syncClient.send({ type: key === "y" || event.shiftKey ? "redo" : "undo" });
  } else if (key === "[" || key === "]") {
    if (frame.canTune) stepK(key === "]" ? 1 : -1);
  } else if (key === "h") {
    syncClient.send({ type: frame.isLesson ? "reveal" : "hide" });
  } else if (frame.classes[Number(key) - 1]) {
    selectClass(frame.classes[Number(key) - 1].slot);
  } else {
    return;
  }
  event.preventDefault();
}

/** Move the query or the guess with an arrow key, or add or erase a point at the query.
 * @param {KeyboardEvent} event
 * @param {import("../sync/optimistic_edits.js").PaneState} state
 */
export function handleBoardKey(event, { frame, viewport, query }) {
  if (frame.picture?.isBare && !frame.pick) return; // Each of these keys acts at the query.
  const guess = syncClient.unconfirmedEdits.findLast((edit) => edit.type === "pick")?.at ?? frame.pick;
  const location = viewport.axes.map(({ limits }, axis) => (guess ?? query)[axis] ?? (limits[0] + limits[1]) / 2);
  if (event.key in ARROW_DIRECTIONS) {
    const newLocation = viewport.axes.map(({ limits, decimals }, axis) => {
      const step = Math.max((limits[1] - limits[0]) / (event.shiftKey ? 10 : 100), 10 ** -decimals);
      return location[axis] + ARROW_DIRECTIONS[event.key][axis] * step;
    });
    const gesture = event.repeat ? arrowGestureId : (arrowGestureId = syncClient.createGestureId());
    const at = viewport.toData(viewport.toPixels(newLocation[0], newLocation[1]));
    syncClient.send({ type: frame.pick ? "pick" : "query", at, gesture });
  } else if (frame.isLesson && !frame.canEdit) {
    return;
  } else if (event.key === "Enter" || event.key === " ") {
    syncClient.send(createAddEdit(frame, location));
  } else if (event.key === "Delete" || event.key === "Backspace") {
    syncClient.send({ type: "eraseNearest" });
  } else {
    return;
  }
  event.preventDefault();
}
