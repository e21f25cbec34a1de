// The "Draw a digit" element: the drawing pad, the query's pixels, and the nearest images.
import { createMarkerIcon } from "../board/icons.js";
import { LiveElement } from "../board/live_element.js";
import { DrawingList, createLabelOptions } from "./drawings.js";
import { createElement, setText } from "../shared/elements.js";
import { syncClient } from "../sync/sync_client.js";
import { Pad } from "./pad.js";
import { PixelGrid } from "./pixels.js";

/** @import {Digits, Edit, Frame} from "../shared/types.js" */

/** @param {string} label @param {string} title @param {() => Edit} createEdit */
function createEditButton(label, title, createEdit) {
  const element = createElement("button", { type: "button", title }, label);
  element.onclick = () => syncClient.send(createEdit());
  return element;
}

/** One of the nearest images. A click shows how it differs from the query. */
class NeighborTile {
  #grid = new PixelGrid(false);
  #label = createElement("b");
  #distance = createElement("span");
  #rank;

  /** @param {number} rank From 1. */
  constructor(rank) {
    this.#rank = rank;
    this.element = createEditButton("", "Show which pixels differ", () => ({ type: "compare", id: rank }));
    // The accessible name comes from the content, so it always includes the visible text.
    const [prefix, infix] = [`Neighbor ${rank}: `, " at distance "].map((text) => createElement("span", { class: "knn-unseen" }, text));
    this.element.append(prefix, this.#grid.element, this.#label, infix, this.#distance);
  }

  /** @param {Frame} frame @param {Digits} digits */
  render(frame, digits) {
    const { pixels, slot, distance, isAdded } = digits.neighbors[this.#rank - 1];
    const name = frame.classes[slot].name + (isAdded ? " (yours)" : "");
    this.#grid.render(pixels, digits.full);
    if (this.#label.textContent !== name) this.#label.replaceChildren(createMarkerIcon(frame.styles[slot]), name);
    setText(this.#distance, distance);
    this.element.ariaPressed = String(digits.compared === this.#rank);
  }
}

export class DigitsElement extends LiveElement {
  #pad = new Pad();
  #grid = new PixelGrid(true);
  #pixelsTitle = createElement("h3");
  #title = createElement("h3");
  #legend = createElement("p", { class: "knn-difference-legend" });
  #list = createElement("div", { class: "knn-nearest", role: "group", "aria-label": "The nearest images" });
  /** @type {NeighborTile[]} */
  #tiles = [];
  #labelSelect = createElement("select", { "aria-label": "The digit that you drew" });
  #centerCheckbox = createElement("input", { type: "checkbox" });
  #undoButton = createEditButton("Undo", "Undo the last stroke or change", () => ({ type: "undo" }));
  #redoButton = createEditButton("Redo", "Redo the last undone change", () => ({ type: "redo" }));
  #addButton = createElement("button", { type: "button", title: "Choose the digit, then add your drawing to the data" }, "Add it as");
  #drawings = new DrawingList();

  connectedCallback() {
    super.connectedCallback();
    syncClient.addEventListener("edit", () => this.#renderPad(), { signal: this.signal });
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    this.#pad.endStroke();
  }

  /** @param {Frame} frame */
  getStructureKey({ canEdit, canTune }) {
    return [canEdit, canTune];
  }

  /** @param {Frame} frame */
  createChildren(frame) {
    this.#labelSelect.replaceChildren(new Option("?", ""), ...createLabelOptions(frame));
    this.#labelSelect.onchange = () => this.#updateAddButton();
    this.#addButton.onclick = () => this.#addDrawing();
    this.#centerCheckbox.onchange = () => syncClient.send({ type: "center" });
    const clear = createEditButton("Clear", "Clear the pad", () => ({ type: "draw", strokes: [] }));
    const example = createEditButton("Example", "Use an image from the data as the query", () => ({ type: "example" }));
    const options = createElement("div", { class: "knn-actions" });
    if (frame.canTune) options.append(createElement("label", {}, this.#centerCheckbox, "Center and resize"));
    if (frame.canEdit) options.append(createElement("span", {}, this.#addButton, this.#labelSelect));
    return [
      createElement("section", {}, createElement("h3", {}, "Draw a digit, 0 to 9"), this.#pad.element),
      createElement("section", {}, this.#pixelsTitle, this.#grid.element),
      createElement("div", { class: "knn-actions" }, clear, this.#undoButton, this.#redoButton, example),
      options,
      createElement("footer", {}, this.#title, this.#list, this.#legend),
      this.#drawings.element,
    ];
  }

  /** Send the drawing, and clear the chosen label so that the next drawing does not inherit it. */
  #addDrawing() {
    syncClient.send({ type: "addDrawing", target: Number(this.#labelSelect.value) });
    this.#labelSelect.value = "";
    this.#updateAddButton();
  }

  #updateAddButton() {
    this.#addButton.disabled = !this.#labelSelect.value || !syncClient.frame?.digits?.strokes.length;
  }

  #renderPad() {
    if (syncClient.frame?.digits) this.#pad.render(syncClient.frame.digits);
    this.dataset.pending = String(syncClient.pendingCount);
  }

  /** @param {Frame} frame */
  render(frame) {
    const { digits } = frame;
    if (!digits) return;
    this.#renderPad();
    setText(this.#pixelsTitle, digits.pixelsTitle);
    this.#grid.render(digits.gaps ?? frame.query, digits.full);
    this.#grid.element.classList.toggle("differences", Boolean(digits.gaps));
    this.#undoButton.disabled = !frame.canUndo;
    this.#redoButton.disabled = !frame.canRedo;
    this.#updateAddButton();
    this.#drawings.render(frame, digits);
    if (!syncClient.unconfirmedEdits.some((edit) => edit.type === "center")) this.#centerCheckbox.checked = digits.centered;
    this.#renderNeighbors(frame, digits);
  }

  /** @param {Frame} frame @param {Digits} digits */
  #renderNeighbors(frame, digits) {
    if (this.#tiles.length !== digits.neighbors.length) {
      this.#tiles = digits.neighbors.map((_, index) => this.#tiles[index] ?? new NeighborTile(index + 1));
      this.#list.replaceChildren(...this.#tiles.map((tile) => tile.element));
    }
    this.#tiles.forEach((tile) => tile.render(frame, digits));
    setText(this.#title, digits.title || "The nearest images will appear here");
    if (digits.gaps) {
      const [more, less] = [createElement("i"), createElement("i", { class: "less" })];
      this.#legend.replaceChildren("More ink in", more, "the query", less, `neighbor ${digits.compared}`);
    } else {
      this.#legend.replaceChildren(this.#tiles.length ? "Choose an image to see which pixels differ." : "");
    }
  }
}

/** Set the query to the misclassified digit whose button was clicked. Python renders those buttons.
 * @param {MouseEvent} event
 */
export function queryClickedMistake({ target }) {
  const id = target instanceof Element && target.closest("[data-mistake]")?.getAttribute("data-mistake");
  if (!id) return;
  syncClient.send({ type: "queryPoint", id: Number(id) });
  document.querySelector("knn-digits")?.scrollIntoView({ block: "nearest" });
}
