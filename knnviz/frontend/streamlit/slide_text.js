// Sizes a slide's text to fill its column, leaving space for the reveal. See reveal_placeholder.py.
import { MAX_SIZE_REM, setLargestSize } from "../shared/text_size.js";
import { isScriptIdle, observeScriptState } from "./dom.js";

const isSingleColumn = matchMedia("(max-width: 1000px)"); // The page scrolls instead, as in slides.css.

/** The last fit. Its key identifies the slide and the window, and `limit` is the size before the reveal or the votes. */
let lastFit = { key: "", limit: MAX_SIZE_REM };
let isScheduled = false;

function fitSlideText() {
  isScheduled = false;
  const slide = document.querySelector(".st-key-slide");
  if (!(slide instanceof HTMLElement) || slide.children.length < 3) return;
  if (isSingleColumn.matches) return void slide.style.removeProperty("--text-size");
  const key = [slide.children[0].textContent, slide.clientWidth, slide.clientHeight].join();
  const isSameSlide = key === lastFit.key && slide.style.getPropertyValue("--text-size");
  if (isSameSlide && !isScriptIdle()) return; // During a run, old and new elements are both there.
  const isUnrevealed = slide.querySelector(".st-key-reveal-placeholder") && !slide.querySelector(".knn-spread");
  const limit = isSameSlide && !isUnrevealed ? lastFit.limit : MAX_SIZE_REM;
  slide.classList.add("knn-fitting");
  const size = setLargestSize(slide, limit);
  slide.classList.remove("knn-fitting");
  lastFit = { key, limit: isUnrevealed && isScriptIdle() ? size : limit };
}

/** Fit the text before the next paint, if a slide is on the screen. */
function scheduleFit() {
  if (isScheduled || !document.querySelector(".st-key-slide")) return;
  isScheduled = true;
  requestAnimationFrame(fitSlideText);
}

export function watchSlideText() {
  new MutationObserver((records) => {
    // The figure changes with every frame of a gesture.
    if (records.some(({ target }) => !target.parentElement?.closest(".st-key-slide-figure"))) scheduleFit();
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
  new MutationObserver(scheduleFit).observe(document.documentElement, { attributeFilter: ["class"] });
  observeScriptState(scheduleFit);
  addEventListener("resize", scheduleFit);
  document.fonts.addEventListener("loadingdone", scheduleFit);
}
