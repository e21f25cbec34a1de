// Preserves a keyboard user's position when the focused control is removed or disabled.

const TABBABLE = "input, [role=radio][aria-checked=true]";

/** The focused control, then its ancestors. Empty after a click. @type {HTMLElement[]} */
let focusPath = [];
/** For each element of `path`, its previous sibling. @type {Map<Element, Element | null>} */
let previousSiblings = new Map();

/** @param {Element} element */
const getAccessibleName = (element) => element.ariaLabel ?? element.textContent;

/** @param {Element} element */
const isFocusable = (element) => element.isConnected && !element.matches(":disabled, [hidden]");

/** @param {KeyboardEvent} event */
function recordFocusPath(event) {
  focusPath = event.composedPath().filter((node) => node instanceof HTMLElement);
  focusPath = focusPath.slice(0, focusPath.indexOf(document.body));
  previousSiblings = new Map(focusPath.map((element) => [element, element.previousElementSibling]));
}

/** If the focused control is gone, focus a button with the same name, the preceding field, or the container. */
function restoreFocus() {
  const [control, ...ancestors] = focusPath;
  if (!control || isFocusable(control)) return;
  focusPath = [];
  const container = ancestors.find((element) => element.isConnected && element.offsetHeight);
  // A closing dialog restores the focus itself.
  if (!container || ancestors.some((element) => element.role === "dialog")) return;
  if (document.activeElement !== document.body && document.activeElement !== control) return;
  const replacement = [...container.querySelectorAll("button")].find(
    (button) => isFocusable(button) && getAccessibleName(button) === getAccessibleName(control),
  );
  // The column of controls is so long that focusing it would lose the user's position.
  const sibling = container.closest(".st-key-controls") && previousSiblings.get(ancestors[ancestors.indexOf(container) - 1]);
  const previousField = [...(sibling?.querySelectorAll(TABBABLE) ?? [])].findLast(isFocusable);
  if (!replacement && previousField instanceof HTMLElement) return previousField.focus({ preventScroll: true });
  if (replacement) {
    // It may be a stale element, which Streamlit removes when the run ends.
    focusPath = [replacement, ...ancestors.slice(ancestors.indexOf(container))];
  } else {
    container.tabIndex = -1;
    container.addEventListener("blur", () => container.removeAttribute("tabindex"), { once: true });
  }
  (replacement ?? container).focus({ preventScroll: true });
}

export function preserveFocus() {
  addEventListener("keydown", recordFocusPath, true);
  addEventListener("pointerdown", () => (focusPath = []), true);
  const options = { subtree: true, childList: true, attributeFilter: ["disabled", "hidden"] };
  new MutationObserver(restoreFocus).observe(document.body, options);
}
