// The input for each kind of answer. Each factory returns its elements, and a function that updates them.
import { createElement } from "../shared/elements.js";
import { Viewport } from "../shared/viewport.js";

/** @import {StudentClient} from "./student.js" */
/** @import {View} from "../shared/types.js" */
/** @typedef {{elements: Node[], update(): void}} AnswerInput */

const plot = /** @type {HTMLElement} */ (document.getElementById("plot"));

/** @param {StudentClient} student @param {View} view @returns {AnswerInput} */
function createChoiceInput(student, view) {
  const buttons = view.options.map((option, index) => {
    const button = createElement("button", { type: "button", "data-testid": "choice" });
    button.innerHTML = option;
    button.onclick = () => student.submit([index + 1]);
    return button;
  });
  const update = () =>
    buttons.forEach((button, index) => {
      button.ariaPressed = String(student.answer?.guess[0] === index + 1);
      button.disabled = !student.view?.isOpen;
    });
  return { elements: buttons, update };
}

/** @param {StudentClient} student @param {View} view @returns {AnswerInput} */
function createNumberInput(student, view) {
  // The decimal keypad of iOS has no minus sign, so this is a text field.
  const field = createElement("input", { required: "", autocomplete: "off", maxlength: "40", value: student.answer?.typed ?? "" });
  const sendButton = createElement("button", { class: "main" }, "Send");
  const form = createElement("form", {}, createElement("label", {}, view.unit ? `Your answer (${view.unit})` : "Your answer", field), sendButton);
  form.onsubmit = (event) => {
    event.preventDefault();
    student.submit([], field.value);
  };
  function update() {
    field.disabled = sendButton.disabled = !student.view?.isOpen;
    if (field.disabled) field.value = student.answer?.typed ?? ""; // Show the answer that was graded.
  }
  return { elements: [form], update };
}

/**
 * Call `onPick` with the location of a tap on the figure, or of two sliders for keyboard and screen reader users.
 * @param {StudentClient} student
 * @param {View} view
 * @param {(location: number[]) => void} onPick
 */
function createLocationPicker(student, view, onPick) {
  const viewport = new Viewport(view.axes, 100);
  const sliders = view.axes.map(({ limits: [min, max], decimals }) => {
    const step = Math.max(10 ** -decimals, 10 ** Math.floor(Math.log10((max - min) / 30)));
    return createElement("input", { type: "range", min: String(min), max: String(max), step: String(step), value: String((min + max) / 2) });
  });
  const labels = sliders.map((slider, axis) => createElement("label", {}, view.axes[axis].name, slider));
  for (const slider of sliders) slider.onchange = () => onPick(sliders.map((other) => other.valueAsNumber));
  plot.onclick = ({ clientX, clientY }) => {
    if (!student.view?.isOpen) return;
    const box = plot.getBoundingClientRect();
    const location = viewport.toData([(100 * (clientX - box.left)) / box.width, (100 * (clientY - box.top)) / box.height]);
    // Rounding can move a location at the edge just outside the limits.
    const clamped = location.map((value, axis) => Math.min(Math.max(value, view.axes[axis].limits[0]), view.axes[axis].limits[1]));
    sliders.forEach((slider, axis) => (slider.valueAsNumber = clamped[axis]));
    onPick(clamped);
  };
  /** @param {number[]} location */
  function createPin([x, y], glyph = "", color = "") {
    const [left, top] = viewport.toPixels(x, y);
    const element = createElement("i", { class: glyph ? "point" : "ring" }, glyph);
    Object.assign(element.style, { left: `${left}%`, top: `${top}%`, color });
    return element;
  }
  return { sliderPanel: createElement("details", {}, createElement("summary", {}, "Or use sliders"), ...labels), createPin };
}

/** @param {StudentClient} student @param {View} view @returns {AnswerInput} */
function createLocationInput(student, view) {
  const { sliderPanel, createPin } = createLocationPicker(student, view, (location) => student.submit(location));
  const help = createElement("div", {}, createElement("p", {}, "Tap your answer on the board."), sliderPanel);
  function update() {
    help.hidden = !student.view?.isOpen;
    plot.replaceChildren(...(student.answer ? [createPin(student.answer.guess)] : []));
  }
  return { elements: [help], update };
}

/** @param {StudentClient} student @param {View} view @returns {AnswerInput} */
function createPointsInput(student, view) {
  /** @type {number[] | null} */
  let pickedLocation = null;
  const isFull = () => student.attempts.length >= view.maxPoints;
  const { sliderPanel, createPin } = createLocationPicker(student, view, (location) => {
    pickedLocation = location;
    update();
  });
  const help = createElement("p", { role: "status" });
  const buttons = view.classes.map(({ slot, name, glyph, color }) => {
    const marker = createElement("span", { "aria-hidden": "true" }, glyph);
    marker.style.color = color;
    const button = createElement("button", { type: "button", "data-testid": "choice" }, marker, " ", name);
    button.onclick = () => {
      const location = pickedLocation;
      pickedLocation = null;
      if (location) student.submit([...location, slot]);
    };
    return button;
  });
  function update() {
    const canAdd = Boolean(student.view?.isOpen) && !isFull();
    for (const button of buttons) Object.assign(button, { disabled: !pickedLocation, hidden: !canAdd });
    help.hidden = sliderPanel.hidden = !canAdd;
    help.textContent = pickedLocation ? `Now choose the class for (${pickedLocation.join(", ")}).` : "Tap a location on the board.";
    // A ring marks a point that is not on the board yet.
    const rings = student.view?.isOpen ? student.unacknowledged.map(({ guess }) => guess) : [];
    if (pickedLocation && canAdd) rings.push(pickedLocation);
    const pins = student.submissions.flatMap(({ guess, status }) => {
      const pointClass = status === "placed" ? view.classes.find(({ slot }) => slot === guess[2]) : undefined;
      return status === "removed" ? [] : createPin(guess, pointClass?.glyph, pointClass?.color);
    });
    plot.replaceChildren(...pins, ...rings.map((location) => createPin(location)));
  }
  return { elements: [help, ...buttons, sliderPanel], update };
}

/** @param {StudentClient} student @param {View} view @returns {AnswerInput} */
export function createAnswerInput(student, view) {
  plot.replaceChildren();
  plot.onclick = null;
  if (view.kind === "none") return { elements: [], update() {} };
  const factories = { choice: createChoiceInput, number: createNumberInput, spot: createLocationInput, points: createPointsInput };
  return factories[view.kind](student, view);
}
