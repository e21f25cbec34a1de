// One slide of a lesson page. Its transitions mirror app/teaching/slides.py.
import { createElement } from "../shared/elements.js";
import { MAX_SIZE_REM, setLargestSize } from "../shared/text_size.js";
import { loadJson } from "./blobs.js";
import { isCorrect, parseNumber } from "./lesson_answers.js";

/** @import {FigureElement} from "./figure_element.js" */
/** @import {Control, Guess, SlideData, SlideState} from "./lesson_types.js" */

const isSingleColumn = matchMedia("(max-width: 800px), (max-height: 480px)"); // As in lesson.css.

export class Slide {
  #figureName = "";

  /**
   * @param {HTMLElement} element
   * @param {SlideData} data
   * @param {SlideState | undefined} savedState
   * @param {() => void} onChange Called after the user changes `state` through the slide's own elements.
   */
  constructor(element, data, savedState, onChange) {
    this.element = element;
    this.data = data;
    /** @type {SlideState} */
    this.state = savedState ?? { isRevealed: !data.hasReveal, guess: null, valueIndices: this.#getInitialIndices() };
    this.board = /** @type {FigureElement | null} */ (element.querySelector("knn-figure"));
    this.form = element.querySelector("form");
    this.controlElements = [...element.querySelectorAll(".control")];
    this.#addListeners(onChange);
  }

  /** @param {string} selector */
  #findElement(selector) {
    return /** @type {HTMLElement} */ (this.element.querySelector(selector));
  }

  #getInitialIndices() {
    return this.data.controls.map((control) => control.initialIndex);
  }

  /** @param {() => void} onChange */
  #addListeners(onChange) {
    this.#findElement(".changed button").onclick = () => (this.resetBoard(), onChange());
    this.controlElements.forEach((element, controlIndex) => {
      const selectValue = (/** @type {number} */ index) => ((this.state.valueIndices[controlIndex] = index), onChange());
      const slider = element.querySelector("input");
      slider?.addEventListener("input", () => selectValue(slider.valueAsNumber));
      element.querySelectorAll("button").forEach((button, index) => (button.onclick = () => selectValue(index)));
    });
    // A sandboxed frame blocks the submit event. Enter in the field also clicks the button.
    for (const button of this.form?.querySelectorAll("button") ?? []) {
      button.onclick = (event) => (event.preventDefault(), this.#submitGuess(button), onChange());
    }
    this.element.addEventListener("querychange", onChange);
    this.element.addEventListener("pick", (event) => {
      if (!this.isPicking) return;
      this.state.guess = { candidates: [/** @type {CustomEvent} */ (event).detail] };
      onChange();
    });
  }

  /** Record the guess and reveal the answer, or show why a typed number is unreadable. @param {HTMLButtonElement} button */
  #submitGuess(button) {
    const { answer } = this.data;
    if (button.value) this.state.guess = { candidates: [[Number(button.value)]] };
    if (answer?.isTyped) {
      const text = /** @type {HTMLInputElement} */ (this.#findElement("form input")).value;
      try {
        this.state.guess = { candidates: parseNumber(text, answer.unit).map((value) => [value]), text: text.trim() };
      } catch (error) {
        this.#findElement("[role=alert]").textContent = /** @type {SyntaxError} */ (error).message;
        return;
      }
    }
    this.setRevealed(true);
  }

  get isPicking() {
    return Boolean(this.data.answer?.isOnBoard) && !this.state.isRevealed;
  }

  /** @param {Control} control */
  #isEnabled(control) {
    return this.state.isRevealed || !control.needsReveal;
  }

  get variant() {
    const indices = this.state.valueIndices.filter((_, index) => this.#isEnabled(this.data.controls[index]));
    return this.data.variants[[Number(this.state.isRevealed), ...indices].join()];
  }

  /** Whether the slide's text is true of the figure as the user has changed it. */
  get applies() {
    return this.variant.applies && (this.data.anyBoard || !this.board?.isQueryMoved);
  }

  resetBoard() {
    this.state.valueIndices = this.#getInitialIndices();
    this.board?.resetQuery();
  }

  /** Reveal or hide the answer, on the board that it is about. Hiding clears the guess. @param {boolean} isRevealed */
  setRevealed(isRevealed) {
    if (!this.data.hasReveal) return;
    if (!this.applies || this.data.controls.some((control) => control.needsReveal)) this.resetBoard();
    this.state.isRevealed = isRevealed;
    if (!isRevealed) {
      this.state.guess = null;
      this.board?.resetQuery();
    }
    this.form?.reset();
    this.form?.querySelector("[role=alert]")?.replaceChildren();
  }

  /** Prepare to show the slide again, going forward: an unanswered question is open, and the folds start over. */
  restart() {
    if (this.state.isRevealed && !this.state.guess) this.setRevealed(false);
    if (this.data.controls.some(({ name }) => name === "fold")) this.resetBoard();
  }

  /** Move the control `name` by `offset` values, and return whether it could. Folds start at their initial value.
   * @param {string} name @param {number} offset
   */
  stepControl(name, offset) {
    const controlIndex = this.data.controls.findIndex((control) => control.name === name && this.#isEnabled(control));
    if (controlIndex < 0) return false;
    const { labels, initialIndex } = this.data.controls[controlIndex];
    const index = this.state.valueIndices[controlIndex] + offset;
    if (index < (name === "fold" ? initialIndex : 0) || index >= labels.length) return false;
    this.state.valueIndices[controlIndex] = index;
    return true;
  }

  async render() {
    const { applies, state } = this;
    this.element.classList.toggle("revealed", state.isRevealed);
    this.element.classList.toggle("withdrawn", !applies);
    if (this.isPicking) /** @type {HTMLButtonElement} */ (this.#findElement("form button")).disabled = !state.guess;
    this.#renderControls();
    const figureRendered = this.#renderFigure();
    this.#fitText();
    await figureRendered;
  }

  #renderControls() {
    this.data.controls.forEach((control, controlIndex) => {
      const element = this.controlElements[controlIndex];
      const valueIndex = this.state.valueIndices[controlIndex];
      element.classList.toggle("unavailable", !this.#isEnabled(control));
      element.querySelectorAll("button").forEach((button, index) => (button.ariaPressed = String(index === valueIndex)));
      element.querySelector("b")?.replaceChildren(control.labels[valueIndex]);
      const slider = element.querySelector("input");
      if (slider) Object.assign(slider, { value: valueIndex, ariaValueText: control.labels[valueIndex] });
    });
  }

  async #renderFigure() {
    const { board, data, state } = this;
    const name = this.variant.figure;
    const isChanged = name !== this.#figureName;
    this.#figureName = name;
    if (board) {
      if (isChanged) board.dataset.figure = name;
      board.toggleAttribute("data-picking", this.isPicking);
      if (data.answer?.isOnBoard) {
        const guessMarks = data.answer.guessMarks.map((mark) => ({ ...mark, places: { ...mark.places, at: state.guess?.candidates } }));
        board.marks = [...(state.guess ? guessMarks : []), ...(state.isRevealed && this.applies ? data.answer.solutionMarks : [])];
      }
    } else if (isChanged) {
      const markup = await loadJson(name);
      if (name === this.#figureName) this.#findElement(".figure").innerHTML = markup;
    }
  }

  /** Show whether `guess` is correct, before the answer. @param {Guess | null} guess */
  #renderOutcome(guess) {
    const { answer } = this.data;
    if (!answer) return;
    const outcome = !guess ? "unanswered" : isCorrect(answer, guess) ? "right" : "wrong";
    this.#findElement(".feedback").dataset.outcome = outcome;
    const option = this.form?.querySelector(`[value="${guess?.candidates[0]}"]`)?.cloneNode(true).childNodes;
    const parts = {
      unanswered: [],
      right: [createElement("b", {}, "Right."), " "],
      wrong: [createElement("b", {}, "Not right."), " You said: ", ...(option ?? [guess?.text ?? "the violet ring"]), ". "],
    };
    this.#findElement(".outcome").replaceChildren(...parts[outcome]);
  }

  /** Size the text to fit with the reveal too, so that revealing does not resize it. Then render the outcome. */
  #fitText() {
    const { element, state } = this;
    const key = [innerWidth, innerHeight, state.isRevealed, state.guess?.text, state.guess?.candidates, this.form?.textContent].join();
    if (key === element.dataset.fitKey) return;
    element.dataset.fitKey = key;
    element.style.removeProperty("--text-size");
    let size = MAX_SIZE_REM;
    if (!isSingleColumn.matches) {
      const { className } = element;
      for (const [stateClass, guess] of /** @type {const} */ ([["measuring-question", null], ["measuring-reveal", this.#getLongestWrongGuess()]])) {
        element.className = `${className.replace(/ revealed| withdrawn/g, "")} measuring ${stateClass}`;
        this.#renderOutcome(guess);
        size = setLargestSize(element, size);
      }
      element.className = className;
    }
    this.#renderOutcome(state.guess);
  }

  /** @returns {Guess} */
  #getLongestWrongGuess() {
    const { answer } = this.data;
    const buttons = [...(this.form?.querySelectorAll("button") ?? [])];
    const wrongOptions = buttons.filter(({ value }) => value && Number(value) !== answer?.center[0]);
    const longest = wrongOptions.sort((a, b) => b.textContent.length - a.textContent.length).at(0);
    return { candidates: [[Number(longest?.value)]], text: answer?.isTyped ? "00.00 %" : undefined };
  }
}
