// The parts of a figure: a model's board and verdict, the controls, and the curve.
import { readTheme, resetCanvas } from "../board/canvas.js";
import { createMarkerIcon } from "../board/icons.js";
import { createLegendItems } from "../board/legend.js";
import { MARGIN, Painter } from "../board/painter.js";
import { createElement, setText } from "../shared/elements.js";
import { Viewport } from "../shared/viewport.js";

/** @import {Figure, FigureControl, FigureCurve, FigureModel, FigureVerdict, Mark, Pane, Picture} from "../shared/types.js" */

const ANNOUNCE_DELAY_MS = 400;
const MAX_REPAINTED_POINT_COUNT = 1000; // The markers of more points are painted once, on a layer that each step copies.
const CURVE_MARGIN = { left: 52, right: 12, top: 36, bottom: 36 }; // These must match figure.css.

/** One model's plot and legend. */
export class BoardView {
  #canvas = createElement("canvas", { "aria-hidden": "true" });
  #legend = createElement("div", { class: "knn-legend", "data-part": "legend" });
  #legendKey = "";
  #layer = document.createElement("canvas");
  #layerKey = "";
  /** @type {Picture["points"] | undefined} */
  #layerPoints;
  plot = createElement("div", { class: "knn-plot", "data-testid": "board", "data-pending": "1" }, this.#canvas);
  element = createElement("div", { class: "knn-figure-board" }, this.plot, this.#legend);
  /** @type {Viewport | undefined} */
  viewport;
  queryPixels = [NaN, NaN];

  /** @param {Figure} figure @param {Picture} picture @param {Pane} pane @param {Mark[]} marks @param {Map<string, ImageBitmap>} images */
  render({ classes, styles }, picture, pane, marks, images) {
    const legendKey = JSON.stringify([pane.keys, pane.bar]);
    const classNames = classes.map(([slot, name]) => ({ slot, name }));
    if (legendKey !== this.#legendKey) this.#legend.replaceChildren(...createLegendItems(classNames, styles, pane));
    this.#legendKey = legendKey;
    const footerHeight = picture.footerHeight ?? 0;
    this.element.style.setProperty("--footer", `${footerHeight}px`);
    const [theme, viewport] = [readTheme(this.plot), new Viewport(picture.axes, this.plot.clientWidth)];
    const margin = { ...MARGIN, bottom: MARGIN.bottom + footerHeight };
    const context = resetCanvas(this.#canvas, viewport, theme.zoom, margin);
    const state = { frame: { styles, marks }, viewport, points: picture.points, query: pane.query, images };
    [this.viewport, this.queryPixels] = [viewport, viewport.toPixels(pane.query[0], pane.query[1])];
    if (picture.points.id.length <= MAX_REPAINTED_POINT_COUNT) return new Painter(context, theme, state, picture, pane).paint();

    // The first mark above is the points' markers. The cached layer has all of them, and the neighbors' larger ones cover theirs.
    const [markers, ...upperMarks] = pane.above;
    const [emptyPane, gridless] = [{ ...pane, inside: [], overlay: [], above: [], footer: [] }, { ...picture, grid: [] }];
    const unmarked = { ...state, frame: { styles, marks: [] } };
    const layerKey = JSON.stringify([theme, this.#canvas.width, this.#canvas.height, devicePixelRatio]);
    if (this.#layerKey !== layerKey || this.#layerPoints !== picture.points) {
      [this.#layerKey, this.#layerPoints] = [layerKey, picture.points];
      const layerContext = resetCanvas(this.#layer, viewport, theme.zoom, margin);
      new Painter(layerContext, theme, unmarked, gridless, { ...emptyPane, above: [markers], neighbors: [] }).paint();
    }
    new Painter(context, theme, unmarked, picture, { ...pane, above: [], footer: [] }).paint();
    context.save();
    context.resetTransform();
    context.drawImage(this.#layer, 0, 0);
    context.restore();
    new Painter(context, theme, state, gridless, { ...emptyPane, above: upperMarks, footer: pane.footer }).paint();
  }
}

/** One model's settings, prediction and vote bars. */
export class VerdictView {
  #headline = createElement("p", { class: "knn-figure-headline" });
  #title = createElement("p", { class: "knn-figure-title" });
  #reason = createElement("p", { class: "knn-figure-reason" });
  #notes = createElement("p", { class: "knn-figure-notes" });
  #liveRegion = createElement("p", { class: "knn-unseen", role: "status" });
  #timer = 0;

  /** @param {Figure} figure */
  constructor(figure) {
    this.figure = figure;
    this.bars = figure.classes.map(([slot, name]) => {
      const label = createElement("span", { title: name }, createMarkerIcon(figure.styles[slot]), createElement("span", {}, name));
      return createElement("li", { style: `--color: ${figure.styles[slot].color}` }, label, createElement("i"), createElement("b"));
    });
    this.list = createElement("ul", { "aria-label": "Votes" }, ...this.bars);
    const children = [this.#headline, this.#title, this.#reason, this.list, this.#notes, this.#liveRegion];
    this.element = createElement("div", { class: "knn-figure-verdict", "data-part": "verdict" }, ...children);
  }

  /** @param {FigureModel} model @param {FigureVerdict | null} verdict @param {number[]} query */
  render({ title, threshold }, verdict, query) {
    setText(this.#title, verdict ? `${title}. Query (${query.join(", ")})` : title);
    for (const element of [this.#headline, this.#reason, this.#notes]) element.hidden = !verdict;
    this.list.hidden = !verdict || !this.bars.length;
    if (!verdict) return;
    // Debounced, so that a screen reader announces neither the first verdict nor every step of a drag.
    clearTimeout(this.#timer);
    const sentence = `${verdict.headline}. ${verdict.reason} ${verdict.notes}`;
    if (this.#reason.textContent) this.#timer = setTimeout(() => setText(this.#liveRegion, sentence), ANNOUNCE_DELAY_MS);
    setText(this.#headline, verdict.headline);
    setText(this.#reason, verdict.reason);
    setText(this.#notes, verdict.notes);
    this.bars.forEach((bar, index) => {
      bar.classList.toggle("has-threshold", threshold !== null && this.figure.classes[index][0] === this.figure.positiveSlot);
      bar.style.setProperty("--threshold", String(threshold ?? 0));
      bar.style.setProperty("--proportion", String(verdict.proportions[index]));
      setText(bar.children[2], verdict.totals[index]);
    });
  }
}

/** The error curve, with the current k marked. */
export class CurveView {
  #canvas = createElement("canvas", { "aria-hidden": "true" });
  #plot = createElement("div", { role: "img" }, this.#canvas);
  #legend = createElement("div", { class: "knn-legend" });
  element = createElement("div", { class: "knn-figure-curve", "data-part": "curve" }, this.#plot, this.#legend);

  /** @param {FigureCurve | null} curve @param {Picture | null} picture */
  render(curve, picture) {
    this.element.hidden = !curve;
    if (!curve || !picture || !this.#plot.clientWidth) return;
    const [theme, viewport] = [readTheme(this.#plot), new Viewport(picture.axes, this.#plot.clientWidth, this.#plot.clientHeight)];
    const context = resetCanvas(this.#canvas, viewport, theme.zoom, CURVE_MARGIN);
    const state = { frame: { styles: curve.styles, marks: [] }, viewport, points: picture.points, query: [0, 0], images: new Map() };
    new Painter(context, theme, state, picture, picture.panes[0]).paint();
    this.#plot.ariaLabel = curve.description;
    const items = curve.legend.map(([name, { stroke, dash }]) => {
      const style = `height: 0; border-top: 2px ${dash?.length ? "dashed" : "solid"} ${stroke === "ink" ? "" : stroke}`;
      return createElement("span", {}, createElement("i", { style }), name);
    });
    this.#legend.replaceChildren(...items, createElement("span", {}, createMarkerIcon(curve.styles[0]), curve.bestName));
  }
}

/** A slider for k, or a row of buttons for any other setting. */
export class ControlView {
  /** @param {FigureControl} control @param {(value: string) => void} onChange */
  constructor(control, onChange) {
    const { name, label, values, labels } = control;
    this.control = control;
    this.output = createElement("b");
    this.slider = createElement("input", { type: "range", "aria-label": label, min: "1", max: String(values.length) });
    this.slider.oninput = () => onChange(values[this.slider.valueAsNumber - 1]);
    this.buttons = labels.map((text) => createElement("button", { type: "button" }, text));
    this.buttons.forEach((button, index) => (button.onclick = () => onChange(values[index])));
    this.element =
      name === "k"
        ? createElement("div", { class: "knn-figure-slider" }, this.output, this.slider)
        : createElement("div", { role: "group", "aria-label": label }, createElement("span", {}, label), ...this.buttons);
  }

  /** @param {string} value */
  render(value) {
    const index = this.control.values.indexOf(value);
    setText(this.output, `k = ${value}`);
    Object.assign(this.slider, { value: index + 1, ariaValueText: value });
    this.buttons.forEach((button, buttonIndex) => (button.ariaPressed = String(buttonIndex === index)));
  }
}
