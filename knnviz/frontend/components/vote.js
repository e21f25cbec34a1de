// The verdict, the vote bars, and the query's coordinates.
import { createClassLabel } from "../board/class_names.js";
import { createMarkerIcon } from "../board/icons.js";
import { LiveElement, createNumberField } from "../board/live_element.js";
import { createElement, setText } from "../shared/elements.js";
import { syncClient } from "../sync/sync_client.js";

/** @import {Frame} from "../shared/types.js" */

const ANNOUNCE_DELAY_MS = 400;

export class VoteElement extends LiveElement {
  #headline = createElement("h2");
  #settings = createElement("p", { class: "knn-settings" });
  #reason = createElement("p");
  #notes = createElement("p", { class: "knn-notes" });
  #liveRegion = createElement("p", { class: "knn-unseen", role: "status" });
  #revealButton = createElement("button", { type: "button", class: "knn-reveal" }, "Reveal (H)");
  /** @type {HTMLInputElement[]} */
  #coordinateFields = [];
  /** @type {HTMLElement[]} */
  #bars = [];
  #timer = 0;

  /** @param {Frame} frame */
  getStructureKey(frame) {
    const slots = frame.models[this.modelIndex]?.bars.map(({ slot }) => slot);
    return [frame.classes, slots, this.#getAxisNames(frame), frame.picture?.isBare];
  }

  /** @param {Frame} frame */
  #getAxisNames({ picture, query }) {
    return picture && !this.modelIndex ? query.map((_, axis) => picture.axes[axis].name) : [];
  }

  /** @param {Frame} frame */
  createChildren(frame) {
    this.#revealButton.onclick = () => syncClient.send({ type: "hide" });
    // This depends on the names, not on the current headline, so that a drag never shifts the layout.
    const names = [...this.#getAxisNames(frame), ...frame.classes.map(({ name }) => name)];
    this.classList.toggle("long", frame.isRegression || names.some((name) => name.length > 2));
    this.#coordinateFields = [];
    const fields = this.#getAxisNames(frame).map((name, axis) => {
      const field = createNumberField({ "aria-label": `Query ${name}` });
      field.onchange = () => {
        syncClient.send({ type: "typeQuery", axis, text: field.value });
        delete field.dataset.renderedValue; // The next frame rewrites the field, even if the value is rejected.
      };
      this.#coordinateFields.push(field);
      return createElement("label", {}, createElement("span", {}, name), field);
    });
    this.#bars = (frame.models[this.modelIndex]?.bars ?? []).map(({ slot }) => {
      const name = frame.classes.find((label) => label.slot === slot)?.name ?? "";
      const label = createElement("span", { title: name }, createMarkerIcon(frame.styles[slot]), createClassLabel(name, frame.classes));
      const style = `--color: ${frame.styles[slot].color}`;
      return createElement("li", { style }, label, createElement("i"), createElement("b"));
    });
    if (frame.picture?.isBare) return [createElement("header", {}, this.#headline, this.#settings), this.#revealButton];
    return [
      createElement("header", {}, this.#headline, this.#settings, createElement("div", { class: "knn-query" }, ...fields)),
      this.#reason,
      createElement("ul", { "aria-label": "Votes" }, ...this.#bars),
      this.#notes,
      this.#revealButton,
      this.#liveRegion,
    ];
  }

  /** @param {Frame} frame */
  render(frame) {
    const model = frame.models[this.modelIndex];
    if (!model) return;
    // Without a query there is no prediction. The model's title replaces it, unless that is shown above the board.
    const title = frame.models.length > 1 || frame.isLesson ? "" : model.title;
    // A slide has its own question, and always shows the settings.
    const headline = frame.picture?.isBare || (frame.isLesson && frame.hidden) ? title : model.headline;
    setText(this.#settings, frame.isLesson ? model.slideTitle : "");
    this.#headline.hidden = !headline;
    setText(this.#headline, headline);
    setText(this.#reason, model.reason);
    setText(this.#notes, model.notes.join(" "));
    this.#headline.title = headline;
    this.#revealButton.hidden = !frame.hidden;
    model.bars.forEach(({ slot, share, text }, index) => {
      this.#bars[index].classList.toggle("has-threshold", model.threshold !== null && slot === frame.positiveSlot);
      this.#bars[index].style.setProperty("--threshold", String(model.threshold ?? 0));
      this.#bars[index].style.setProperty("--proportion", String(share));
      setText(this.#bars[index].children[2], text);
    });
    this.#coordinateFields.forEach((field, axis) => {
      const value = String(frame.query[axis]);
      const isPending = syncClient.unconfirmedEdits.some((edit) => edit.type === "typeQuery" && edit.axis === axis);
      if (field.dataset.renderedValue !== value && !isPending) field.value = field.dataset.renderedValue = value;
    });
    // Debounced, so that a screen reader does not announce every step of a drag.
    clearTimeout(this.#timer);
    const sentence = `${model.headline}. ${model.reason} ${model.notes.join(" ")}`;
    this.#timer = setTimeout(() => setText(this.#liveRegion, sentence), ANNOUNCE_DELAY_MS);
  }
}
