// Queries and actions on Streamlit's DOM, so that no other directory depends on its markup.

/**
 * The argument that Streamlit passes to a component's script.
 * @template Data
 * @typedef {{data: Data, parentElement: HTMLElement, setStateValue(name: string, value: unknown): void}} Mount
 */

const DIALOG = "[role=dialog]";
const MAIN = "[data-testid=stMain]";
const LAYOUT = ".st-key-layout";

/** The app's root element, on which the theme's CSS variables are defined. */
export const appRoot = /** @type {HTMLElement} */ (document.querySelector("[data-testid=stApp]"));

/** @param {string} selector */
const hasElement = (selector) => document.querySelector(selector) !== null;

export const isConnected = () => appRoot.dataset.testConnectionState === "CONNECTED";
export const isScriptIdle = () => appRoot.dataset.testScriptState === "notRunning";
export const isFrameStale = () => hasElement(".st-key-frames[data-stale=true]");
export const isDialogOpen = () => hasElement(DIALOG);
export const isDropdownOpen = () => hasElement("[role=listbox]");
export const hasControlError = () => hasElement(".st-key-controls [data-testid=stAlertContentError]");
export const scrollPageToTop = () => document.querySelector(MAIN)?.scrollTo(0, 0);
export const closeStepDialog = () => clickElement(`${DIALOG}:has(.st-key-step-link) button[aria-label=Close]`);

/** Rerun the outdated panels. Return false if the button is still loading, or is disabled by a lost connection. */
export const clickCatchUpButton = () => clickElement(".st-key-catch-up button:enabled");

/** Return the hidden paragraphs that hold each model's validation error. */
export const findValidationErrors = () => document.querySelectorAll(".st-key-validation-errors p");

/** Return the star that marks the best k on the error curve. */
export const findBestKMarker = () => document.querySelector(".st-key-curve .scatterlayer .trace:last-child .point");

/** @param {Element} element */
export const findEnclosingDialog = (element) => element.closest(DIALOG);

/** Return the grid of controls, board and panels that contains `element`, or null. @param {Element} element */
export const findEnclosingLayout = (element) => element.closest(LAYOUT);

/** Return the panel column that contains `element`. @param {Element} element */
export const getEnclosingPanels = (element) => /** @type {HTMLElement} */ (element.closest(".st-key-panels"));

/** Return the innermost `st.container` of `element`. @param {Element} element */
export const getEnclosingContainer = (element) => /** @type {Element} */ (element.closest("[data-testid=stVerticalBlock]"));

export function isPageScrollable() {
  const page = document.querySelector(MAIN);
  return page !== null && page.scrollHeight > page.clientHeight;
}

/** Call `listener` whenever a script run starts or ends. @param {() => void} listener */
export function observeScriptState(listener) {
  new MutationObserver(listener).observe(document.body, { subtree: true, attributeFilter: ["data-test-script-state"] });
}

/** Click the first match of `selector`, and return whether there was one. @param {string} selector */
function clickElement(selector) {
  const element = document.querySelector(selector);
  if (element instanceof HTMLElement) element.click();
  return element !== null;
}
