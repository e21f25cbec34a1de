// One model's plot: its canvas, its gestures and its legend.
import { createMarkerIcon } from "./icons.js";
import { LiveElement } from "./live_element.js";
import { createElement, setText } from "../shared/elements.js";
import { readTheme, resetCanvas } from "./canvas.js";
import { createLegendItems } from "./legend.js";
import { MARGIN, Painter } from "./painter.js";
import { handleBoardKey } from "./keys.js";
import { syncClient } from "../sync/sync_client.js";
import { listenToPointer } from "./pointer.js";
import { applyUnconfirmedEdits } from "../sync/optimistic_edits.js";
import { getActiveTool } from "./tools.js";
import { Viewport } from "../shared/viewport.js";

/** @import {Frame, Pane} from "../shared/types.js" */

// Python usually responds within this time, and an optimistic repaint would only delay its frame.
const REPAINT_DELAY_MS = 35;
const DESCRIPTION =
  "Board. Arrow keys move the query, Enter places a point there, Delete erases its nearest " +
  "neighbor, number keys choose a class, and square brackets change k.";
const PICK_DESCRIPTION = "Board. Arrow keys move your answer, and with Shift they move it further.";
const NO_QUERY_DESCRIPTION = "Board, with the query off. Number keys choose a class, and square brackets change k.";

export class PaneElement extends LiveElement {
  #canvas = createElement("canvas", { "aria-hidden": "true" });
  #dragOverlay = createElement("div", { class: "knn-drag-overlay", "aria-hidden": "true" });
  #plot = createElement("div", { class: "knn-plot", "data-testid": "board", tabindex: "0" });
  #legend = createElement("div", { class: "knn-legend" });
  #coarseLabel = createElement("p", { class: "knn-coarse", role: "status" });
  #legendKey = "";
  /** @type {import("../sync/optimistic_edits.js").PaneState | undefined} */
  #state;
  #side = 0;
  #repaintTimer = 0;
  #paintMs = 0;

  connectedCallback() {
    super.connectedCallback();
    const observer = new ResizeObserver(([{ contentRect }]) => {
      this.#side = contentRect.width;
      this.refresh();
    });
    observer.observe(this.#plot);
    this.signal.onabort = () => observer.disconnect();
    syncClient.addEventListener("edit", () => this.#scheduleRepaint(), { signal: this.signal });
  }

  createChildren() {
    Object.assign(this.#plot, { role: "application", ariaLabel: DESCRIPTION });
    this.#plot.append(this.#canvas, this.#coarseLabel, this.#dragOverlay);
    listenToPointer(this.#plot, () => this.#updateState());
    this.#plot.onkeydown = (event) => {
      const state = this.#updateState();
      if (state) handleBoardKey(event, state);
    };
    return [this.#plot, this.#legend];
  }

  #updateState() {
    const frame = syncClient.frame;
    const pane = frame?.picture?.panes[this.modelIndex];
    if (frame?.picture && pane && this.#side) {
      const viewport = new Viewport(frame.picture.axes, this.#side);
      this.#state = { frame, viewport, ...applyUnconfirmedEdits(frame, frame.picture.points, pane) };
    }
    return this.#state;
  }

  #scheduleRepaint() {
    this.#plot.dataset.pending = String(syncClient.pendingCount);
    const wasDragging = this.#dragOverlay.hasChildNodes();
    // The overlay already shows a drag, so a board that is slow to paint can wait longer.
    const delayMs = Math.max(REPAINT_DELAY_MS, wasDragging ? 5 * this.#paintMs : 0);
    this.#repaintTimer ||= setTimeout(() => this.refresh(), delayMs);
    this.#renderDragOverlay();
    if (wasDragging !== this.#dragOverlay.hasChildNodes()) this.refresh();
  }

  /** Show the dragged point or query in a DOM overlay, which follows the pointer with no repaint. */
  #renderDragOverlay() {
    const [edit, state] = [syncClient.activeEdit, this.#state];
    if (!state || !(edit?.type === "move" || edit?.type === "query") || !edit.at) {
      this.#dragOverlay.replaceChildren();
      return;
    }
    const { frame, viewport, points } = state;
    if (!this.#dragOverlay.firstChild) {
      const style = edit.type === "move" && frame.styles[points.style[points.id.indexOf(edit.id)]];
      this.#dragOverlay.append(style ? createMarkerIcon(style) : createElement("b", {}, "?"));
    }
    const [x, y] = viewport.toPixels(edit.at[0], edit.at[1]);
    this.#dragOverlay.style.translate = `${x}px ${y}px`;
  }

  /** @param {Frame} frame */
  render(frame) {
    clearTimeout(this.#repaintTimer);
    this.#repaintTimer = 0;
    const [pane, state] = [frame.picture?.panes[this.modelIndex], this.#updateState()];
    if (!frame.picture || !pane || !state) return;
    const footerHeight = frame.picture.footerHeight ?? 0;
    this.style.setProperty("--footer", `${footerHeight}px`);
    const [theme, startTime] = [readTheme(this), performance.now()];
    const context = resetCanvas(this.#canvas, state.viewport, theme.zoom, { ...MARGIN, bottom: MARGIN.bottom + footerHeight });
    const { images, activeEdit } = syncClient;
    new Painter(context, theme, { ...state, images, activeEdit }, frame.picture, pane).paint();
    this.#paintMs = performance.now() - startTime;
    this.#renderLegend(frame, pane);
    setText(this.#coarseLabel, frame.coarseSize === null ? "" : "Coarse picture, refining…");
    this.#plot.ariaLabel = frame.pick ? PICK_DESCRIPTION : frame.picture.isBare ? NO_QUERY_DESCRIPTION : DESCRIPTION;
    Object.assign(this.#plot.dataset, {
      tool: getActiveTool(frame),
      points: frame.picture.points.id.length,
      prediction: frame.models[this.modelIndex].prediction,
      query: frame.query.join(),
      pending: syncClient.pendingCount,
      coarse: frame.coarseSize !== null,
    });
  }

  /** @param {Frame} frame @param {Pane} pane */
  #renderLegend(frame, { keys, bar }) {
    const classes = frame.isLesson ? frame.classes : []; // Elsewhere the toolbar and the vote name them.
    const legendKey = JSON.stringify([classes, keys, bar]);
    if (legendKey === this.#legendKey) return;
    this.#legendKey = legendKey;
    this.#legend.replaceChildren(...createLegendItems(classes, frame.styles, { keys, bar }));
  }
}
