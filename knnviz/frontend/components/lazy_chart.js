// A placeholder that loads its chart on scrolling into view, since Plotly is half of a first visit's download.
import { resolveUrl } from "../shared/urls.js";
import { getEnclosingContainer, isScriptIdle } from "../streamlit/dom.js";
import { createElement } from "../shared/elements.js";
import { registerBusyCheck } from "../streamlit/idle.js";

const POLL_MS = 50;
const RETRY_DELAY_MS = 1500; // Streamlit can drop a click.

registerBusyCheck("requested chart", () => document.querySelector("knn-chart-place[data-requested]"));

export class ChartPlaceholderElement extends HTMLElement {
  #observer = new IntersectionObserver((entries) => this.#handleIntersection(entries.some((entry) => entry.isIntersecting)));
  #timer = 0;

  connectedCallback() {
    this.#observer.observe(getEnclosingContainer(this));
  }

  disconnectedCallback() {
    this.#observer.disconnect();
    clearTimeout(this.#timer);
  }

  /** @param {boolean} isInView */
  #handleIntersection(isInView) {
    if (!isInView) return;
    this.#observer.disconnect();
    this.dataset.requested = "yes";
    // Preload Plotly in parallel with the request for the chart.
    const { plotly } = Reflect.get(window, "knnvizScripts").data;
    document.head.append(createElement("link", { rel: "modulepreload", href: resolveUrl(plotly) }));
    this.#requestChart();
  }

  #requestChart() {
    const button = getEnclosingContainer(this).querySelector("button:enabled");
    const canClick = button instanceof HTMLElement && isScriptIdle() && !document.documentElement.dataset.rejoining;
    if (canClick) button.click();
    this.#timer = setTimeout(() => this.#requestChart(), canClick ? RETRY_DELAY_MS : POLL_MS);
  }
}
