// A lesson page: moves through the slides, switches to the reading view, and restores both after a reload.
import { createElement } from "../shared/elements.js";
import { CLICKER_KEYS, TEXT_FIELDS, getNavigationDirection } from "../shared/slide_keys.js";
import { loadJson } from "./blobs.js";
import "./figure_element.js";
import { Slide } from "./lesson_slide.js";

/** @import {SlideData} from "./lesson_types.js" */

const SAVE_DELAY_MS = 150; // Safari allows 100 calls of replaceState in 10 seconds.

/** @param {string} id */
const getElement = (id) => /** @type {HTMLButtonElement & HTMLInputElement} */ (document.getElementById(id));
const articles = [...document.querySelectorAll("article")];
const answers = [...document.querySelectorAll("details")];
const dataName = getElement("slides").dataset.slides ?? "";
/** The state before a reload. It is ignored if the file has been replaced by another lesson. */
const savedState = history.state?.dataName === dataName ? history.state : {};

/** @type {Slide[]} */
let slides = [];
let slideIndex = savedState.slideIndex ?? 0;
let isReading = savedState.isReading ?? false;
let isTabbing = false;
let isSaveThrottled = false;
let hasUnsavedChange = false;

/** Store the state in the tab's history entry, which needs no access to storage. */
function saveState() {
  hasUnsavedChange = isSaveThrottled;
  if (isSaveThrottled) return;
  isSaveThrottled = true;
  setTimeout(() => ((isSaveThrottled = false), hasUnsavedChange && saveState()), SAVE_DELAY_MS);
  const openAnswers = answers.map(({ open }) => open);
  history.replaceState({ dataName, slideIndex, isReading, openAnswers, slides: slides.map(({ state }) => state) }, "");
}

function renderPage() {
  const slide = slides[slideIndex];
  getElement("slides").hidden = isReading;
  getElement("reading").hidden = !isReading;
  for (const { element } of slides) element.hidden = element !== slide.element;
  getElement("back").disabled = slideIndex === 0;
  getElement("next").disabled = slideIndex === slides.length - 1;
  Object.assign(getElement("reveal"), { hidden: !slide.data.hasReveal, disabled: slide.state.isRevealed });
  getElement("next").classList.toggle("primary", slide.state.isRevealed);
  if (!isReading) slide.render();
  saveState();
}

/** @param {number} offset */
function moveSlides(offset) {
  if (!slides[slideIndex + offset]) return;
  slideIndex += offset;
  if (offset > 0) slides[slideIndex].restart();
  scrollTo(0, 0);
}

/** Step through the folds, then reveal or hide the answer, then change the slide. @param {number} offset */
function handleClicker(offset) {
  const slide = slides[slideIndex];
  if (slide.stepControl("fold", offset)) return;
  if (slide.data.hasReveal && slide.state.isRevealed !== offset > 0) slide.setRevealed(offset > 0);
  else moveSlides(offset);
}

/** @param {KeyboardEvent} event */
function handleKeyDown(event) {
  isTabbing ||= event.key === "Tab";
  if (isReading || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = /** @type {HTMLElement} */ (event.target);
  const slide = slides[slideIndex];
  const direction = CLICKER_KEYS[event.key] ?? getNavigationDirection(event, isTabbing);
  const shortcut = target.closest(TEXT_FIELDS) ? "" : event.key.toLowerCase();
  if (direction) {
    if (!isTabbing) target.blur(); // Otherwise releasing Space would click it.
    if (!event.repeat) handleClicker(direction === "forward" ? 1 : -1);
  } else if (shortcut === "h") slide.setRevealed(!slide.state.isRevealed);
  else if (shortcut === "[" || shortcut === "]") slide.stepControl("k", shortcut === "]" ? 1 : -1);
  else return;
  event.preventDefault();
  event.stopPropagation();
  getElement("definition").hidePopover();
  renderPage();
}

/** Show the definition of a term that was clicked on a slide. @param {MouseEvent} event */
function showDefinition(event) {
  const link = /** @type {HTMLElement} */ (event.target).closest("a.term");
  if (!(link instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  getElement("definition").innerHTML = `<dl>${getElement(link.hash.slice(1)).innerHTML}</dl>`;
  getElement("definition").showPopover();
}

/** Show the reading view or the slides, at the slide `index`. @param {boolean} showsReading @param {number} index */
function switchView(showsReading, index) {
  [isReading, slideIndex] = [showsReading, index];
  renderPage();
  if (isReading && index) articles[index].scrollIntoView();
  else scrollTo(0, 0);
}

/** Make the first article that extends below the top quarter of the window the current slide. */
function trackReadingPosition() {
  if (!isReading) return;
  const index = articles.findIndex((article) => article.getBoundingClientRect().bottom > innerHeight / 4);
  slideIndex = index < 0 ? articles.length - 1 : index;
  saveState();
}

function renderAnswersCheckbox() {
  const openCount = answers.filter(({ open }) => open).length;
  const isAllOpen = openCount === answers.length;
  Object.assign(getElement("show-answers"), { checked: isAllOpen, indeterminate: openCount > 0 && !isAllOpen, disabled: !answers.length });
}

/** Insert each slide's static figures in the reading view, which is also what prints. */
async function loadHandoutFigures() {
  const insertions = slides.map(async ({ data }, index) => {
    const figures = await Promise.all(data.handoutFigures.map((name) => loadJson(name)));
    articles[index].querySelector("figure")?.append(...figures.map((innerHTML) => Object.assign(createElement("div"), { innerHTML })));
  });
  await Promise.all(insertions);
}

function addListeners() {
  const actions = {
    back: () => moveSlides(-1),
    next: () => moveSlides(1),
    reveal: () => slides[slideIndex].setRevealed(true),
    read: () => switchView(true, slideIndex),
    present: () => switchView(false, slideIndex),
    fullscreen: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
    print: () => print(),
    "show-answers": () => answers.forEach((answer) => (answer.open = getElement("show-answers").checked)),
  };
  for (const [id, action] of Object.entries(actions)) getElement(id).addEventListener("click", () => (action(), renderPage()));
  articles.forEach((article, index) => article.querySelector("button")?.addEventListener("click", () => switchView(false, index)));
  getElement("fullscreen").hidden = !document.fullscreenEnabled;
  getElement("slides").addEventListener("click", showDefinition);
  getElement("reading").addEventListener("toggle", () => (renderAnswersCheckbox(), saveState()), true);
  addEventListener("keydown", handleKeyDown, true);
  addEventListener("pointerdown", () => (isTabbing = false), true);
  addEventListener("scroll", trackReadingPosition);
  addEventListener("resize", renderPage);
  addEventListener("hashchange", saveState); // A link to the glossary adds a history entry with no state.
  addEventListener("beforeunload", () => ((isSaveThrottled = false), saveState()));
}

async function startLesson() {
  getElement("reading").hidden = true;
  /** @type {SlideData[]} */
  const slideData = await loadJson(dataName);
  const elements = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".slide"));
  slides = slideData.map((data, index) => new Slide(elements[index], data, savedState.slides?.[index], renderPage));
  answers.forEach((answer, index) => (answer.open = savedState.openAnswers?.[index] ?? false));
  renderAnswersCheckbox();
  const figuresLoaded = loadHandoutFigures();
  if (isReading) await figuresLoaded; // They determine the scroll position.
  addListeners();
  switchView(isReading, slideIndex);
}

startLesson();
