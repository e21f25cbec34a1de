// <knn-figure data-figure="NAME">: shows a figure that export/standalone/figure_data.py has stored in the page.
// data-parts lists the parts besides the board (default: "verdict controls curve legend").
// data-revealed names the figure that a Reveal button switches to. With data-picking, a click does not move the query.
// Each click on the board dispatches a "pick" event, whose detail is the location in data units.
// Each move of the query dispatches "querychange".
import { createElement } from "../shared/elements.js";
import { decodeFrameImages } from "../sync/images.js";
import { loadJson } from "./blobs.js";
import { BoardView, ControlView, CurveView, VerdictView } from "./figure_parts.js";
import { loadPicture, lookUpBoard } from "./lookup.js";

/** @import {Figure, FigureFrame, Mark} from "../shared/types.js" */

/** @type {Record<string, number[]>} */
const ARROW_DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
/** @type {Record<string, number>} */
const K_STEPS = { "[": -1, "]": 1 };
const SHIFT_STEP_COUNT = 5;
const PICK_STEP = 0.01; // Of the board's width.
const GRAB_RADIUS = 32; // In CSS pixels, around the query.
const PREFETCH_DELAY_MS = 50;
const DESCRIPTION = "Board. Arrow keys move the query, and with Shift they move it further.";
const PICK_DESCRIPTION = "Board. Arrow keys move your answer, and with Shift they move it further.";
const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** Return the index to which `value` rounds among the ascending `coordinates`. @param {number[]} coordinates @param {number} value */
function roundToIndex(coordinates, value) {
  return coordinates.findIndex((coordinate, index) => value <= (coordinate + (coordinates[index + 1] ?? Infinity)) / 2);
}

/** Return the location of `grid` to which `query` rounds. @param {number[][]} grid @param {number[]} query */
function roundToGrid(grid, query) {
  const [column, row = 0] = grid.map((coordinates, axis) => roundToIndex(coordinates, query[axis]));
  const count = grid[0].length * (grid[1]?.length ?? 1);
  return { index: row * grid[0].length + column, count, query: grid.map((coordinates, axis) => coordinates[axis ? row : column]) };
}

export class FigureElement extends HTMLElement {
  static observedAttributes = ["data-figure", "data-parts", "data-picking"];

  /** Resolves when every change so far is painted. @type {Promise<void>} */
  rendered = Promise.resolve();
  /** The chosen value of each control, by its name. @type {Record<string, string>} */
  #settings = {};
  /** Null for the scene's own query. @type {number[] | null} */
  #query = null;
  /** @type {number[] | null} */
  #pick = null;
  /** @type {Mark[]} */
  #marks = [];
  /** @type {Figure | undefined} */
  #figure;
  /** @type {{boards: BoardView[], verdicts: VerdictView[], controls: ControlView[], curve: CurveView} | undefined} */
  #views;
  /** The last painted state, from which a repaint needs no loading. @type {(() => void) | undefined} */
  #paint;
  #images = new Map();
  #isScheduled = false;
  #prefetchTimer = 0;
  #listeners = new AbortController();
  #resizeObserver = new ResizeObserver(() => this.#scheduleRender());

  /** Set the marks that are drawn over the board. @param {Mark[]} marks */
  set marks(marks) {
    this.#marks = marks;
    this.#scheduleRender();
  }

  get isQueryMoved() {
    return this.#query !== null;
  }

  /** Return to the scene's own query. A moved query otherwise outlasts a change of data-figure. */
  resetQuery() {
    this.#query = null;
    this.#scheduleRender();
  }

  connectedCallback() {
    this.#listeners = new AbortController();
    const { signal } = this.#listeners;
    darkScheme.addEventListener("change", () => this.#scheduleRender(), { signal });
    matchMedia("print").addEventListener("change", () => this.#paint?.(), { signal });
    this.#resizeObserver.observe(this);
    this.#scheduleRender();
  }

  disconnectedCallback() {
    this.#listeners.abort();
    this.#resizeObserver.disconnect();
  }

  /** @param {string} name @param {string | null} oldValue @param {string | null} value */
  attributeChangedCallback(name, oldValue, value) {
    if (oldValue === value) return;
    if (name === "data-figure" && value !== this.dataset.revealed) [this.#settings, this.#pick] = [{}, null];
    this.#scheduleRender();
  }

  /** Render after any render in progress. Changes made meanwhile are combined. */
  #scheduleRender() {
    for (const { plot } of this.#views?.boards ?? []) plot.dataset.pending = "1";
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    const render = () => {
      this.#isScheduled = false;
      return this.#render();
    };
    this.rendered = this.rendered.then(render, render);
  }

  /** Return the value of each control of `figure`. @param {Figure} figure */
  #getValues(figure) {
    return figure.controls.map(({ name, values, initial }) => (values.includes(this.#settings[name]) ? this.#settings[name] : initial));
  }

  async #render() {
    if (!this.dataset.figure || !this.clientWidth) return;
    /** @type {Figure} */
    const figure = await loadJson(this.dataset.figure);
    const values = this.#getValues(figure);
    const location = this.#query && figure.grid.length ? roundToGrid(figure.grid, this.#query) : null;
    /** @type {FigureFrame} */
    const frame = await loadJson(figure.frames[values.join()]);
    const [{ picture, verdicts }, chart] = await Promise.all([lookUpBoard(frame, location), frame.curve && loadPicture(frame.curve.picture)]);
    const images = (this.#images = await decodeFrameImages({ picture }, this.#images));
    const views = figure === this.#figure && this.#views ? this.#views : this.#createViews(figure, frame);
    const query = location?.query ?? figure.query;
    if (!this.#isScheduled) views.controls.forEach((control, index) => control.render(values[index]));
    views.verdicts.forEach((view, model) => view.render(frame.models[model], verdicts[model], query));
    this.#paint = () => {
      views.curve.render(frame.curve, chart);
      views.boards.forEach((board, model) => board.render(figure, picture, picture.panes[model], this.#marks, images));
    };
    this.#paint();
    const isPicking = "picking" in this.dataset;
    const isInteractive = isPicking || figure.grid.length > 0;
    views.boards.forEach(({ plot }, model) => {
      const ariaLabel = isPicking ? PICK_DESCRIPTION : isInteractive ? DESCRIPTION : `Board: ${frame.models[model].title}`;
      Object.assign(plot, { role: isInteractive ? "application" : "img", ariaLabel, tabIndex: isInteractive ? 0 : -1 });
      Object.assign(plot.dataset, {
        points: picture.points.id.length,
        prediction: verdicts[model]?.prediction ?? "",
        neighbors: picture.panes[model].neighbors.join(),
        query: query.join(),
        pending: Number(this.#isScheduled),
      });
    });
    clearTimeout(this.#prefetchTimer);
    this.#prefetchTimer = setTimeout(() => this.#prefetchFrames(figure, values), PREFETCH_DELAY_MS);
  }

  /** Unpack the frames and tables that are one step away from `values`. @param {Figure} figure @param {string[]} values */
  async #prefetchFrames(figure, values) {
    const location = figure.grid.length ? roundToGrid(figure.grid, figure.query) : null;
    for (const [index, control] of figure.controls.entries()) {
      const position = control.values.indexOf(values[index]);
      for (const value of control.values.slice(Math.max(0, position - 1), position + 2)) {
        await lookUpBoard(await loadJson(figure.frames[values.with(index, value).join()]), location);
      }
    }
  }

  /** Replace the children with those for `figure`. @param {Figure} figure @param {FigureFrame} frame */
  #createViews(figure, { models }) {
    const [boards, verdicts] = [models.map(() => new BoardView()), models.map(() => new VerdictView(figure))];
    const controls = figure.controls.map((control) => new ControlView(control, (value) => this.#setValue(control.name, value)));
    const curve = new CurveView();
    /** @type {HTMLElement[]} */
    const inputs = controls.filter(({ control }) => control.values.length > 1).map(({ element }) => element);
    if (models.length > 1 && inputs.length) inputs.push(createElement("p", {}, "The controls set the first model."));
    if (figure.grid.length) inputs.push(createElement("p", { class: "knn-figure-hint" }, "Drag the ? to move the query."));
    if (this.dataset.revealed && this.dataset.revealed !== this.dataset.figure) inputs.unshift(this.#createRevealButton());
    const panel = createElement("div", { class: "knn-figure-controls", "data-part": "controls" }, ...inputs);
    const sections = boards.map((board, model) => createElement("div", {}, board.element, models.length > 1 ? verdicts[model].element : ""));
    const side = createElement("div", { class: "knn-figure-side" }, models.length > 1 ? "" : verdicts[0].element, panel, curve.element);
    const hadFocus = this.contains(document.activeElement);
    this.replaceChildren(createElement("div", { class: models.length > 1 ? "comparing" : "single" }, ...sections, side));
    for (const { plot } of this.#views?.boards ?? []) this.#resizeObserver.unobserve(plot);
    boards.forEach((board) => this.#listenToBoard(board));
    if (hadFocus) Object.assign(boards[0].plot, { tabIndex: 0 }).focus({ preventScroll: true });
    this.#figure = figure;
    return (this.#views = { boards, verdicts, controls, curve });
  }

  #createRevealButton() {
    const button = createElement("button", { type: "button", class: "knn-figure-reveal" }, "Reveal");
    button.onclick = () => (this.dataset.figure = this.dataset.revealed);
    return button;
  }

  /** @param {string} name @param {string} value */
  #setValue(name, value) {
    this.#settings[name] = value;
    this.#scheduleRender();
  }

  /** @param {BoardView} board */
  #listenToBoard(board) {
    const { plot } = board;
    /** @param {MouseEvent} event */
    const getLocation = ({ clientX, clientY }) => {
      const { left, top, width } = plot.getBoundingClientRect();
      return board.viewport?.toData([clientX - left, clientY - top].map((offset) => (offset * plot.clientWidth) / width));
    };
    plot.onclick = (event) => this.#pickLocation(getLocation(event));
    let isQueryGrabbed = false; // Otherwise a vertical swipe scrolls the page.
    plot.addEventListener("touchmove", (event) => isQueryGrabbed && event.preventDefault(), { passive: false });
    plot.onpointerdown = (event) => {
      if (event.button) return;
      const [[x, y], { left, top }] = [board.queryPixels, plot.getBoundingClientRect()];
      isQueryGrabbed = Boolean(this.#figure?.grid.length) && Math.hypot(event.clientX - left - x, event.clientY - top - y) <= GRAB_RADIUS;
      plot.setPointerCapture(event.pointerId);
      if (event.pointerType !== "touch") this.#moveQuery(getLocation(event)); // A touch may begin a scroll.
    };
    plot.onpointermove = (event) => plot.hasPointerCapture(event.pointerId) && this.#moveQuery(getLocation(event));
    plot.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !this.#handleKey(event, board)) return;
      event.preventDefault();
      event.stopPropagation();
    };
    this.#resizeObserver.observe(plot);
  }

  /** Apply the key of `event`, and return whether it is one of the board's. @param {KeyboardEvent} event @param {BoardView} board */
  #handleKey({ key, shiftKey }, { viewport }) {
    const figure = this.#figure;
    if (!figure || !viewport) return false;
    if (key in K_STEPS) {
      const { values } = figure.controls[0];
      const [k] = this.#getValues(figure);
      this.#setValue("k", values[values.indexOf(k) + K_STEPS[key]] ?? k);
      return true;
    }
    const steps = ARROW_DIRECTIONS[key]?.map((sign) => sign * (shiftKey ? SHIFT_STEP_COUNT : 1));
    if (!steps) return false;
    if ("picking" in this.dataset) {
      const [x, y] = this.#pick ? viewport.toPixels(this.#pick[0], this.#pick[1]) : [viewport.side / 2, viewport.side / 2];
      this.#pickLocation(viewport.toData([x + steps[0] * PICK_STEP * viewport.side, y - steps[1] * PICK_STEP * viewport.side]));
      return true;
    }
    const query = figure.grid.map((coordinates, axis) => {
      const index = roundToIndex(coordinates, (this.#query ?? figure.query)[axis]) + steps[axis];
      return coordinates[Math.min(Math.max(index, 0), coordinates.length - 1)];
    });
    this.#moveQuery(query);
    return query.length > 0;
  }

  /** @param {number[] | undefined} location */
  #pickLocation(location) {
    if (!location) return;
    this.#pick = location;
    this.#moveQuery(location);
    this.dispatchEvent(new CustomEvent("pick", { detail: location, bubbles: true }));
  }

  /** @param {number[] | undefined} location */
  #moveQuery(location) {
    if (!location || "picking" in this.dataset || !this.#figure?.grid.length) return;
    this.#query = location;
    this.#scheduleRender();
    this.dispatchEvent(new Event("querychange", { bubbles: true }));
  }
}

customElements.define("knn-figure", FigureElement);
