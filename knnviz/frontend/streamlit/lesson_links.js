// Handles the links that stay within the page: a glossary term on a slide, and the playground's link to Lessons.
import { createElement } from "../shared/elements.js";
import { appRoot } from "./dom.js";

const MARGIN_PIXELS = 8;
// Not a dialog, since the clicker's keys must keep working.
const popover = createElement("aside", { class: "knn-definition", popover: "auto", role: "status" });

/** Show the definition that the slide holds for the term `link`, below it or else above it.
 * @param {HTMLAnchorElement} link
 */
function showDefinition(link) {
  const definition = document.querySelector(`.st-key-${link.hash.slice(1)} [data-testid=stMarkdownContainer]`);
  if (!definition) return;
  appRoot.append(popover);
  popover.showPopover();
  popover.replaceChildren(...definition.cloneNode(true).childNodes);
  const { left, top, bottom } = link.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = popover;
  const fitsBelow = bottom + height + 2 * MARGIN_PIXELS <= innerHeight;
  popover.style.left = `${Math.max(Math.min(left, innerWidth - width - MARGIN_PIXELS), 0)}px`;
  popover.style.top = `${fitsBelow ? bottom + MARGIN_PIXELS : Math.max(top - height - MARGIN_PIXELS, 0)}px`;
}

/** @param {MouseEvent} event */
function handleClick(event) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (link?.matches("[href^='#term-']")) {
    showDefinition(link);
    if (event.detail) link.blur(); // After a pointer's click, or the next slide would get a focus ring.
  } else if (link?.matches(".knn-lessons-link")) {
    // Streamlit's own link changes the page without loading the app again.
    /** @type {HTMLElement} */ (document.querySelector("a[data-testid$=NavLink][href$='/lessons']")).click();
  } else {
    return;
  }
  event.preventDefault();
}

export function listenToLessonLinks() {
  addEventListener("click", handleClick, true);
  // Any key may change the slide, and scrolling moves the term.
  addEventListener("keydown", () => popover.remove(), true);
  addEventListener("scroll", () => popover.remove(), true);
}
