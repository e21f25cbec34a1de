// The base class of elements drawn over a panel's Plotly chart, which is too slow to redraw during a drag.
import { LiveElement } from "../board/live_element.js";
import { getEnclosingPanels } from "../streamlit/dom.js";

/** @typedef {{xaxis: {range: number[]}, yaxis: {range: number[]}, meta?: any}} Layout */
/** The plot area in the overlay's pixels, and Plotly's layout.
 * @typedef {Record<"left" | "top" | "width" | "height", number> & {layout: Layout}} Plot
 */

/** Measures the chart and renders again whenever the panels change. */
export class ChartOverlayElement extends LiveElement {
  /** @type {Plot | null} */
  plot = null;

  connectedCallback() {
    super.connectedCallback();
    const panels = getEnclosingPanels(this);
    const measure = () => this.#measurePlot(panels);
    const observers = [new MutationObserver(measure), new ResizeObserver(measure)];
    observers[0].observe(panels, { subtree: true, childList: true, attributeFilter: ["width"] });
    observers[1].observe(panels);
    this.signal.onabort = () => observers.forEach((observer) => observer.disconnect());
  }

  /** @param {HTMLElement} panels */
  #measurePlot(panels) {
    const layout = /** @type {(Element & {layout?: Layout}) | null} */ (panels.querySelector(".js-plotly-plot"))?.layout;
    const area = panels.querySelector(".nsewdrag")?.getBoundingClientRect();
    const origin = this.getBoundingClientRect();
    this.plot = null;
    if (area && layout) {
      this.plot = { left: area.left - origin.left, top: area.top - origin.top, width: area.width, height: area.height, layout };
    }
    this.refresh();
  }
}
