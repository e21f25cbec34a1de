// The sliders for k and the threshold. They preview while dragged, whereas Streamlit's slider reports only on release.
import { LiveElement } from "../board/live_element.js";
import { createElement, setText } from "../shared/elements.js";
import { getRequestedK, getRequestedThreshold } from "../sync/optimistic_edits.js";
import { syncClient } from "../sync/sync_client.js";

/** @import {Edit, Frame} from "../shared/types.js" */

/** A range input that selects one of `stops`, and a number field. */
class SliderElement extends LiveElement {
  range = createElement("input", { type: "range", min: "1" });
  numberField = createElement("input", { type: "number", min: "1" });
  stops = [1];
  #gestureId = 0;
  /** A touch that may still become a scroll, and the value under it. @type {{value?: number} | null} */
  #pendingTouch = null;

  constructor() {
    super();
    this.range.onpointerdown = (event) => this.#handlePointerDown(event);
    this.range.oninput = () => {
      const value = this.stops[this.range.valueAsNumber - 1];
      if (this.#pendingTouch) this.#pendingTouch.value = value;
      else this.#requestValue(value);
    };
  }

  /** Return the edit that sets `value`. Subclasses implement this. @param {number} _value @returns {Edit} */
  createEdit(_value) {
    throw new Error("createEdit is not implemented.");
  }

  /** @param {PointerEvent} downEvent */
  #handlePointerDown(downEvent) {
    this.#gestureId = syncClient.createGestureId();
    this.#pendingTouch = downEvent.pointerType === "touch" ? {} : null;
    syncClient.activeEdit = this.createEdit(this.stops[this.range.valueAsNumber - 1]);
    const listeners = new AbortController();
    const options = { signal: listeners.signal };
    const endGesture = () => {
      listeners.abort();
      this.#pendingTouch = null;
      syncClient.endGesture();
      this.refresh();
    };
    /** @param {PointerEvent} event */
    const handleMove = ({ clientX, clientY }) =>
      Math.abs(clientX - downEvent.clientX) > Math.abs(clientY - downEvent.clientY) && this.#commitTouch();
    addEventListener("pointermove", handleMove, options);
    addEventListener("pointerup", () => (this.#commitTouch(), endGesture()), options);
    addEventListener("pointercancel", endGesture, options);
  }

  /** Apply the pending touch's value, once a tap or a horizontal move has ruled out a scroll. */
  #commitTouch() {
    const value = this.#pendingTouch?.value;
    this.#pendingTouch = null;
    if (value) this.#requestValue(value);
  }

  /** @param {number} value */
  #requestValue(value) {
    if (syncClient.activeEdit) syncClient.previewEdit({ ...this.createEdit(value), gesture: this.#gestureId });
    else syncClient.send(this.createEdit(value));
    this.refresh();
  }

  /** Move the thumb to `value`, and show `text` in the number field. @param {number} value @param {string} text */
  renderValue(value, text) {
    const stopIndex = this.stops.findLastIndex((stop) => stop <= value);
    Object.assign(this.range, { max: this.stops.length, value: stopIndex + 1 });
    this.range.style.setProperty("--filled", String(stopIndex / (this.stops.length - 1) || 0));
    // A frame must not overwrite a partially typed number.
    if (this.numberField.dataset.renderedValue !== text) this.numberField.value = this.numberField.dataset.renderedValue = text;
  }
}

/** Return the selectable values of k: each one up to 50, then a geometric series, which leaves the small ones room.
 * @param {number} maxK
 */
function computeStops(maxK) {
  const stops = [];
  for (let k = 1; k < maxK; k = k < 50 ? k + 1 : Math.round(k * 1.06)) stops.push(k);
  return [...stops, maxK];
}

export class KSliderElement extends SliderElement {
  /** @param {number} k @returns {Edit} */
  createEdit(k) {
    return { type: "k", model: this.modelIndex, k };
  }

  createChildren() {
    const { range, numberField, modelIndex } = this;
    numberField.onchange = () => {
      const k = Math.min(Math.max(Math.round(numberField.valueAsNumber), 1), 20000);
      if (k) syncClient.send(this.createEdit(k));
      numberField.value = String(getRequestedK(modelIndex));
    };
    const title = createElement("span", {}, createElement("b", {}, "k"), modelIndex ? ", second model" : " neighbors");
    range.ariaLabel = modelIndex ? "k of the second model" : "k";
    numberField.ariaLabel = "Type k";
    return [createElement("div", {}, title, numberField), range];
  }

  /** @param {Frame} frame */
  render(frame) {
    const k = getRequestedK(this.modelIndex);
    const pointCount = frame.models[this.modelIndex]?.points ?? 1;
    if (!syncClient.activeEdit) this.stops = computeStops(Math.max(pointCount, k));
    this.renderValue(k, String(k));
    this.range.ariaValueText = String(k);
  }
}

/** Its values are percentages. An empty field is the majority vote. */
export class ThresholdSliderElement extends SliderElement {
  stops = Array.from({ length: 100 }, (_, index) => index + 1);
  #title = createElement("span");
  #resetButton = createElement("button", { type: "button", title: "Use the majority vote" }, "Reset");

  /** @param {number | null} percent @returns {Edit} */
  createEdit(percent) {
    return { type: "threshold", model: this.modelIndex, threshold: percent === null ? null : percent / 100 };
  }

  createChildren() {
    const { range, numberField } = this;
    numberField.onchange = () => {
      const percent = Math.min(Math.max(numberField.valueAsNumber, 1), 100);
      delete numberField.dataset.renderedValue;
      syncClient.send(this.createEdit(percent || null));
      this.refresh();
    };
    this.#resetButton.onclick = () => syncClient.send(this.createEdit(null));
    Object.assign(numberField, { max: 100, step: "any", placeholder: "off", ariaLabel: "Type the threshold, in percent" });
    range.ariaLabel = this.modelIndex ? "Threshold of the second model" : "Threshold";
    return [createElement("div", {}, this.#title, this.#resetButton, numberField, "%"), range];
  }

  /** @param {Frame} frame */
  render(frame) {
    const threshold = getRequestedThreshold(this.modelIndex);
    const percent = Number((100 * (threshold ?? 0.5)).toFixed(6));
    this.renderValue(percent, threshold === null ? "" : String(percent));
    this.range.ariaValueText = threshold === null ? "Off: majority vote" : `${percent}%`;
    this.#resetButton.hidden = threshold === null;
    setText(this.#title, `Threshold for ${frame.classes.find(({ slot }) => slot === frame.positiveSlot)?.name ?? ""}`);
  }
}
