// The board element: the toolbar, a hint line, and a pane for each model.
import { LiveElement } from "./live_element.js";
import { createElement, setText } from "../shared/elements.js";
import { findEnclosingLayout, findValidationErrors } from "../streamlit/dom.js";
import { syncClient } from "../sync/sync_client.js";
import { getActiveTool } from "./tools.js";

/** @import {Frame} from "../shared/types.js" */

/** @type {Record<string, string>} */
const HINTS = {
  add: "Click to add a point. Drag the ? or any point. Then slide k.",
  spray: "Hold and drag to spray points.",
  erase: "Click or drag over points to erase. So does a right-click.",
  relabel: "Click or drag over points to give them the chosen label.",
  query: "Click to move the ? there, or click a point to make it the query.",
};
/** @type {Record<string, string>} */
const TOUCH_HINTS = {
  add: "Tap to add a point. Drag the ? or any point.",
  spray: "Hold, then drag to spray. Swipe to scroll.",
  erase: "Tap to erase, or hold and drag. Swipe to scroll.",
  relabel: "Tap to relabel, or hold and drag. Swipe to scroll.",
  query: "Tap to move the ? there, or tap a point.",
};
/** Overrides for when the query is off. @type {Record<string, string>} */
const NO_QUERY_HINTS = {
  add: "Add a point, or drag one. Then slide k.",
  query: "The query is hidden. Turn on Query under Display.",
};
const touchScreen = matchMedia("(pointer: coarse)");

/** @param {string} tag @param {number} model */
function createLiveElement(tag, model = 0) {
  const element = document.createElement(tag);
  element.dataset.model = String(model);
  return element;
}

export class BoardElement extends LiveElement {
  #hint = createElement("p", { class: "knn-hint", role: "status" });
  #header = createElement("div", { class: "knn-top" }, createElement("div", {}, createLiveElement("knn-toolbar"), this.#hint));
  /** @type {HTMLElement[]} */
  #titles = [];
  #errorLabels = [0, 1].map(() => createElement("p", { class: "knn-error" }));

  connectedCallback() {
    super.connectedCallback();
    const layout = findEnclosingLayout(this);
    const observer = new MutationObserver(() => this.#copyValidationErrors());
    if (layout) observer.observe(layout, { subtree: true, childList: true });
    this.signal.onabort = () => observer.disconnect();
    this.#copyValidationErrors();
  }

  /** Copy each model's validation error, which arrives with the panels, to the label beside its title. */
  #copyValidationErrors() {
    if (!this.#titles.length) return;
    const sources = syncClient.frame?.hidden ? [] : findValidationErrors();
    this.#errorLabels.forEach((error, model) => setText(error, sources[model]?.textContent ?? ""));
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    if (document.querySelector("knn-board")) return;
    const modes = ["knn-presenting", "knn-single", "knn-comparing", "knn-lesson", "knn-drawing"];
    document.documentElement.classList.remove(...modes);
  }

  /** @param {Frame} frame */
  getStructureKey(frame) {
    return [frame.picture?.panes.length, Boolean(frame.digits), frame.hasExhibit];
  }

  /** @param {Frame} frame */
  createChildren(frame) {
    const paneCount = frame.hasExhibit ? 0 : (frame.picture?.panes.length ?? 0);
    this.classList.toggle("single", paneCount === 1);
    this.classList.toggle("none", paneCount === 0);
    this.#titles = paneCount > 1 ? [createElement("h3"), createElement("h3")] : [];
    if (frame.digits && !frame.hasExhibit) return [createLiveElement("knn-digits"), this.#header];
    if (!paneCount) return [this.#header];
    const panes = this.#titles.map((title, model) => {
      const header = createElement("header", {}, title, this.#errorLabels[model]);
      return createElement("section", {}, header, createLiveElement("knn-pane", model), createLiveElement("knn-vote", model));
    });
    const body = paneCount > 1 ? createElement("div", { class: "knn-compare" }, ...panes) : createLiveElement("knn-pane");
    return [this.#header, body];
  }

  /** @param {Frame} frame */
  render(frame) {
    const modes = document.documentElement.classList;
    modes.toggle("knn-presenting", frame.presenting);
    modes.toggle("knn-single", frame.picture?.panes.length === 1);
    modes.toggle("knn-comparing", this.#titles.length > 0);
    modes.toggle("knn-lesson", frame.isLesson);
    modes.toggle("knn-drawing", Boolean(frame.digits));
    const hints = { ...(touchScreen.matches ? TOUCH_HINTS : HINTS), ...(frame.picture?.isBare && NO_QUERY_HINTS) };
    setText(this.#hint, frame.notice || (frame.picture ? hints[getActiveTool(frame)] : ""));
    this.#hint.classList.toggle("notice", Boolean(frame.notice));
    // The errors are computed after a gesture, so they don't describe its intermediate steps.
    this.classList.toggle("editing", syncClient.activeEdit !== null && syncClient.activeEdit.type !== "query");
    this.#titles.forEach((title, model) => setText(title, frame.models[model].title));
  }
}
