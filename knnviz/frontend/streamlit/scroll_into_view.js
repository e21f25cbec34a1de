// Scrolls to a result or an error that appears far from the control that caused it.

/** Maps each control that only displays a result to the selectors of that result, in order of preference. */
const SCROLL_TARGETS = {
  ":is(.st-key-mistake-stepper, .st-key-search-stepper) :is(button, .stSlider)": ["knn-pane", "knn-digits", "knn-vote"],
  ".st-key-noise-features label:not(:has(:checked))": [".st-key-view-panel"],
};

/** Return whether any match of `selector` is entirely between the header and the viewport's bottom.
 * @param {string} selector
 */
export function isInView(selector) {
  const headerBottom = document.querySelector("[data-testid=stHeader]")?.getBoundingClientRect().bottom ?? 0;
  return [...document.querySelectorAll(selector)].some((element) => {
    const { top, bottom, height } = element.getBoundingClientRect();
    return height > 0 && top >= headerBottom - 1 && bottom <= innerHeight;
  });
}

/** @param {Event} event */
function scrollToResult({ target }) {
  const match = Object.entries(SCROLL_TARGETS).find(([control]) => target instanceof Element && target.closest(control));
  const result = match?.[1].map((selector) => document.querySelector(selector)).find(Boolean);
  result?.scrollIntoView({ block: "nearest" });
}

/** Scroll to each new or changed error message, unless that would interrupt typing. */
function watchErrors() {
  /** @type {WeakMap<Element, string | null>} */
  const seenTexts = new WeakMap();
  new MutationObserver(() => {
    const errors = [...document.querySelectorAll("[data-testid=stAlertContentError]")];
    const newError = errors.find((error) => seenTexts.get(error) !== error.textContent);
    errors.forEach((error) => seenTexts.set(error, error.textContent));
    if (!document.activeElement?.matches("[role=dialog] textarea")) newError?.scrollIntoView({ block: "nearest" });
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
}

export function enableScrollToResults() {
  addEventListener("click", scrollToResult, true);
  watchErrors();
}
