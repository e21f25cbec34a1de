// Finds the largest size at which a slide's text fits, in the app and in a lesson page.

const MIN_SIZE_REM = 1;
export const MAX_SIZE_REM = 2.1;
const SEARCH_STEP_COUNT = 6;

/** @param {Element} element */
const isTooWide = (element) => element.scrollWidth > element.clientWidth + 1;
/** @param {Element} element */
const hasOverflow = (element) => element.scrollHeight > element.clientHeight || isTooWide(element);

/** Return whether the slide's text fits at its current size. @param {HTMLElement} slide */
function isTextFitting(slide) {
  const [question, , answer] = slide.children;
  return ![question, answer].some(hasOverflow) && ![...slide.querySelectorAll(".katex-display, .formula, .question table")].some(isTooWide);
}

/** Set and return the largest text size up to `limit` that fits, by binary search.
 * @param {HTMLElement} slide Its first children are the question, the figure and the answer.
 * @param {number} limit
 */
export function setLargestSize(slide, limit) {
  const trySize = (/** @type {number} */ size) => {
    slide.style.setProperty("--text-size", `${size}rem`);
    return isTextFitting(slide);
  };
  if (trySize(limit)) return limit;
  let [low, high] = [MIN_SIZE_REM, limit];
  for (let step = 0; step < SEARCH_STEP_COUNT; step++) {
    const middle = (low + high) / 2;
    [low, high] = trySize(middle) ? [middle, high] : [low, middle];
  }
  trySize(low);
  return low;
}
