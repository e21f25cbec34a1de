// Controls slides and a class's votes by a presentation clicker or the keyboard.
import { CLICKER_KEYS, TEXT_FIELDS, getNavigationDirection } from "../shared/slide_keys.js";
import { closeStepDialog, isDialogOpen, isDropdownOpen, scrollPageToTop } from "../streamlit/dom.js";
import { syncClient } from "../sync/sync_client.js";

/** A clicker's blank-screen button sends one of these. @type {Record<string, "votes">} */
const BLANK_SCREEN_KEYS = { b: "votes", B: "votes", ".": "votes" };

/** Whether the user navigates by Tab. A clicked control also has the focus, but does not need these keys. */
let isTabbing = false;

/** @param {KeyboardEvent} event */
function handleKeyDown(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  isTabbing ||= event.key === "Tab";
  const isOverlayOpen = isDialogOpen() || isDropdownOpen();
  if (event.key in CLICKER_KEYS) closeStepDialog(); // A clicker has no Escape key.
  const isCommand = event.ctrlKey || event.metaKey || event.altKey;
  const frame = syncClient.frame;
  if (!(frame?.isLesson || frame?.hasPoll) || isOverlayOpen || isCommand) return;
  const navigationType = frame.isLesson ? getNavigationDirection(event, isTabbing) : undefined;
  const pollType = frame.hasPoll && !target.closest(TEXT_FIELDS) ? BLANK_SCREEN_KEYS[event.key] : undefined;
  const type = CLICKER_KEYS[event.key] ?? navigationType ?? pollType;
  if (!type) return;
  event.preventDefault();
  event.stopPropagation();
  if (!isTabbing) target.blur(); // Otherwise releasing Space would click it.
  if (!event.repeat) syncClient.send({ type });
}

let currentSceneName = "";

/** Scroll to the top when the step changes. On a phone, the Next button is at the bottom of the page. */
function scrollNewStepToTop() {
  if (syncClient.frame?.isLesson && syncClient.frame.scene !== currentSceneName) scrollPageToTop();
  currentSceneName = syncClient.frame?.scene ?? "";
}

/** Focus the app's frame and redispatch `event` in it. Community Cloud's outer page has the focus
 * until the frame is clicked, and again after a click on its own buttons.
 * @param {KeyboardEvent} event
 */
function forwardOuterKey(event) {
  const isUnused = event.target === parent.document.body && event.key !== "Tab";
  if (!isUnused && !(event.key in CLICKER_KEYS)) return;
  window.focus();
  if (!document.body.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
}

export function listenToClicker() {
  // Any other embedding page, such as lecture notes, keeps its keys.
  if (frameElement && location.pathname.startsWith("/~/+/")) parent.addEventListener("keydown", forwardOuterKey);
  syncClient.addEventListener("frame", scrollNewStepToTop);
  addEventListener("keydown", handleKeyDown, true);
  addEventListener("pointerdown", () => (isTabbing = false), true);
}
