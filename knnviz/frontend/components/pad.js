// The drawing pad for a digit. It only records strokes, which Python rasterizes.
import { createElement, createSvgElement, setText } from "../shared/elements.js";
import { syncClient } from "../sync/sync_client.js";

/** @import {Digits} from "../shared/types.js" */

const MIN_SAMPLE_DISTANCE = 4; // Between consecutive points of a stroke, in pad units.

export class Pad {
  #path = createSvgElement("path");
  #svg = createSvgElement("svg", { role: "img", "aria-label": "The drawing" }, this.#path);
  #prompt = createElement("span");
  element = createElement("div", { class: "knn-pad", "data-testid": "pad" }, this.#svg, this.#prompt);
  /** The stroke in progress, and the drawing's earlier strokes.
   * @type {{pointer: number, gesture: number, previousStrokes: number[][], coordinates: number[]} | null}
   */
  #stroke = null;

  constructor() {
    this.element.onpointerdown = (event) => this.#beginStroke(event);
    this.element.onpointermove = (event) => this.#extendStroke(event);
    this.element.onlostpointercapture = (event) => event.pointerId === this.#stroke?.pointer && this.endStroke();
  }

  /** Return the strokes of the latest unconfirmed edit, or else those of the frame. @param {Digits} digits */
  #getLatestStrokes(digits) {
    const pendingStrokes = syncClient.unconfirmedEdits.findLast((edit) => edit.type === "draw")?.strokes;
    return { strokes: pendingStrokes ?? digits.strokes, isFinished: !pendingStrokes && digits.isFinished };
  }

  /** @param {PointerEvent} event */
  #beginStroke(event) {
    const digits = syncClient.frame?.digits;
    if (!digits || this.#stroke || event.button) return;
    const { strokes, isFinished } = this.#getLatestStrokes(digits);
    const previousStrokes = isFinished ? [] : strokes;
    this.#stroke = { pointer: event.pointerId, gesture: syncClient.createGestureId(), previousStrokes, coordinates: [] };
    this.element.setPointerCapture(event.pointerId);
    this.#extendStroke(event);
  }

  /** @param {PointerEvent} event */
  #extendStroke(event) {
    const digits = syncClient.frame?.digits;
    if (!digits || event.pointerId !== this.#stroke?.pointer) return;
    const { previousStrokes, coordinates, gesture } = this.#stroke;
    const box = this.#svg.getBoundingClientRect();
    const fractions = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    const [x, y] = fractions.map((fraction) => Math.round(Math.min(Math.max(fraction, 0), 1) * digits.padSide));
    const [lastX, lastY] = coordinates.slice(-2);
    const hasMoved = !coordinates.length || Math.hypot(x - lastX, y - lastY) >= MIN_SAMPLE_DISTANCE;
    if (!hasMoved || isFull([...previousStrokes, coordinates], digits)) return;
    coordinates.push(x, y);
    syncClient.previewEdit({ type: "draw", strokes: [...previousStrokes, [...coordinates]], gesture });
  }

  endStroke() {
    if (!this.#stroke) return;
    this.#stroke = null;
    syncClient.endGesture();
  }

  /** @param {Digits} digits */
  render(digits) {
    const { strokes } = this.#getLatestStrokes(digits);
    this.#svg.setAttribute("viewBox", `0 0 ${digits.padSide} ${digits.padSide}`);
    // Each stroke starts with a zero-length segment, so that a tap renders as a dot.
    this.#path.setAttribute("d", strokes.map((coordinates) => `M${coordinates.slice(0, 2)},${coordinates}`).join(""));
    const prompt = strokes.length ? "" : "Draw here";
    setText(this.#prompt, isFull(strokes, digits) ? "The pad is full. Press Clear." : prompt);
  }
}

/** @param {number[][]} strokes @param {Digits} digits */
function isFull(strokes, digits) {
  return strokes.flat().length >= 2 * digits.mostSpots;
}
