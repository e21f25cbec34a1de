// Commits the lesson editor's fields while typing and on Escape. Streamlit commits a field only on blur or Enter.

const DRAFT_FIELDS = "[class*=st-key-draft-] :is(input, textarea)";
// Python normalizes the other fields' values, which would interfere with typing.
const PROSE_FIELDS = "[class*=st-key-draft-]:is([class*=-Text], [class*=-Question], [class*=-Reveal]) textarea";
const DEBOUNCE_MS = 600;

let timer = 0;

/** @param {Event} event */
function scheduleCommit({ target }) {
  if (!(target instanceof Element && target.matches(PROSE_FIELDS))) return;
  clearTimeout(timer);
  const commitEvent = new KeyboardEvent("keydown", { key: "Enter", keyCode: 13, ctrlKey: true, bubbles: true });
  timer = setTimeout(() => target.dispatchEvent(commitEvent), DEBOUNCE_MS);
}

/** Commit the focused field before Escape closes the dialog. @param {KeyboardEvent} event */
function blurOnEscape({ key, target }) {
  if (key === "Escape" && target instanceof HTMLElement && target.matches(DRAFT_FIELDS)) target.blur();
}

export function autosaveDraftFields() {
  addEventListener("input", scheduleCommit, true);
  addEventListener("keydown", blurOnEscape, true);
}
