// Marks each model's k on the error curve, and sets k on a click.
import { createElement, setText } from "../shared/elements.js";
import { syncClient } from "../sync/sync_client.js";
import { getRequestedK } from "../sync/optimistic_edits.js";
import { findBestKMarker, getEnclosingPanels } from "../streamlit/dom.js";
import { ChartOverlayElement } from "./chart_overlay.js";

const CLICK_TOLERANCE_PX = 5; // The largest movement that still counts as a click.

export class CurveMarkerElement extends ChartOverlayElement {
  #lines = [0, 1].map(() => createElement("div", {}, createElement("p", {}, createElement("b"), createElement("span"))));

  connectedCallback() {
    super.connectedCallback();
    getEnclosingPanels(this).addEventListener("pointerdown", (event) => this.#handlePointerDown(event), { signal: this.signal });
  }

  /** The plot, if it is against k: with the log10 of the x-axis limits, a label for each k, and the best k. */
  get #plot() {
    if (!this.plot?.layout.meta) return null;
    const { labels, best } = /** @type {{labels: string[], best: number}} */ (this.plot.layout.meta);
    return { ...this.plot, range: this.plot.layout.xaxis.range, labels, best };
  }

  createChildren() {
    return this.#lines;
  }

  render() {
    this.#lines.forEach((line, model) => {
      line.hidden = !this.#plot || !syncClient.frame?.models[model]?.k;
      if (!this.#plot || line.hidden) return;
      const { left, top, width, height, range, labels } = this.#plot;
      const [label, name, error] = line.querySelectorAll("*");
      const k = getRequestedK(model);
      const fraction = (Math.log10(Math.min(k, labels.length)) - range[0]) / (range[1] - range[0]);
      setText(name, `k = ${k}`);
      setText(error, k > labels.length ? " →" : model ? " (second)" : `: ${labels[k - 1]}`);
      line.style.cssText = `translate: ${left + fraction * width}px ${top}px; height: ${height}px`;
      label.setAttribute("style", `translate: ${-100 * fraction}%`);
    });
  }

  /** Return whether the pointer is on the best k's star. At large k, one pixel spans several values.
   * @param {PointerEvent} down
   */
  #isOnStar({ clientX, clientY }) {
    const box = findBestKMarker()?.getBoundingClientRect();
    if (!box) return false;
    const distance = Math.hypot(clientX - box.x - box.width / 2, clientY - box.y - box.height / 2);
    return distance <= box.width / 2 + CLICK_TOLERANCE_PX;
  }

  /** @param {PointerEvent} downEvent */
  #handlePointerDown(downEvent) {
    if (!this.#plot || !syncClient.frame?.canTune || downEvent.button) return;
    const { left, top, width, height, range, labels, best } = this.#plot;
    const origin = this.getBoundingClientRect();
    const [x, y] = [downEvent.clientX - origin.left - left, downEvent.clientY - origin.top - top];
    const isOnStar = this.#isOnStar(downEvent);
    if (!isOnStar && (x < 0 || x > width || y < 0 || y > height)) return;
    const k = isOnStar ? best : Math.round(10 ** (range[0] + (x / width) * (range[1] - range[0])));
    /** @param {PointerEvent} upEvent */
    const handlePointerUp = (upEvent) => {
      if (Math.hypot(upEvent.clientX - downEvent.clientX, upEvent.clientY - downEvent.clientY) > CLICK_TOLERANCE_PX) return;
      syncClient.send({ type: "k", model: 0, k: Math.min(Math.max(k, 1), labels.length) });
    };
    addEventListener("pointerup", handlePointerUp, { once: true, capture: true });
  }
}
