// The list of added drawings, in which each can be relabeled or removed.
import { createElement, setText } from "../shared/elements.js";
import { syncClient } from "../sync/sync_client.js";
import { PixelGrid } from "./pixels.js";

/** @import {AddedDrawing, Digits, Edit, Frame} from "../shared/types.js" */

/** Return an option for each digit. @param {Frame} frame */
export function createLabelOptions(frame) {
  return frame.classes.map(({ slot, name }) => new Option(name, String(slot)));
}

/** Send `edit`, unless a removal is unconfirmed: a removal renumbers the later drawings.
 * @param {Edit} edit
 */
function sendIfIdsAreCurrent(edit) {
  if (!syncClient.unconfirmedEdits.some(({ type }) => type === "removeDrawing")) syncClient.send(edit);
}

class DrawingItem {
  #grid = new PixelGrid(false);
  #label;
  #id = -1;

  /** @param {Frame} frame @param {number} number From 1. */
  constructor(frame, number) {
    this.#label = createElement("select", { "aria-label": `Label of drawing ${number}` }, ...createLabelOptions(frame));
    this.#label.onchange = () =>
      sendIfIdsAreCurrent({ type: "relabelDrawing", id: this.#id, target: Number(this.#label.value) });
    const remove = createElement("button", { type: "button", "aria-label": `Remove drawing ${number}` }, "Remove");
    // The second click of a double click would remove the next drawing.
    remove.onclick = ({ detail }) => detail <= 1 && sendIfIdsAreCurrent({ type: "removeDrawing", id: this.#id });
    this.element = createElement("li", { class: "knn-actions" }, this.#grid.element, this.#label, remove);
  }

  /** @param {AddedDrawing} drawing @param {Digits} digits */
  render({ id, slot, pixels }, digits) {
    const relabels = syncClient.unconfirmedEdits.filter((edit) => edit.type === "relabelDrawing");
    this.#label.value = String(relabels.findLast((edit) => edit.id === id)?.target ?? slot);
    this.#id = id;
    this.#grid.render(pixels, digits.full);
  }
}

export class DrawingList {
  #summary = createElement("summary");
  #list = createElement("ul");
  /** @type {DrawingItem[]} */
  #items = [];
  #renderedJson = "";
  element = createElement("details", { class: "knn-drawings" }, this.#summary, this.#list);

  /** @param {Frame} frame @param {Digits} digits */
  render(frame, digits) {
    const { drawings } = digits;
    this.element.hidden = !frame.canEdit || !drawings.length;
    const json = JSON.stringify([drawings, frame.acknowledged]);
    if (json === this.#renderedJson) return; // A stroke's previews do not change the list.
    this.#renderedJson = json;
    setText(this.#summary, `Your drawings (${drawings.length}): relabel or remove`);
    for (const item of this.#items.splice(drawings.length)) item.element.remove();
    drawings.forEach((drawing, index) => {
      if (!this.#items[index]) {
        const item = new DrawingItem(frame, index + 1);
        this.#items.push(item);
        this.#list.append(item.element);
      }
      this.#items[index].render(drawing, digits);
    });
  }
}
