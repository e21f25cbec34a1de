// Shows the confusion matrix and the ROC point of the requested threshold, from a table that Python computed.
import { createElement, setText } from "../shared/elements.js";
import { getEnclosingPanels } from "../streamlit/dom.js";
import { getRequestedThreshold } from "../sync/optimistic_edits.js";
import { syncClient } from "../sync/sync_client.js";
import { ChartOverlayElement } from "./chart_overlay.js";

/** `cells` has each number of the matrix in reading order, with the strength of its shading.
 * @typedef {{threshold: number | null, location: number[], label: string, cells: [string, number][]}} Result
 */

export class ThresholdResultsElement extends ChartOverlayElement {
  #label = createElement("p");
  #point = createElement("div", { "data-testid": "roc-point" }, this.#label);

  connectedCallback() {
    super.connectedCallback();
    syncClient.addEventListener("edit", () => this.refresh(), { signal: this.signal });
  }

  createChildren() {
    return [this.#point];
  }

  render() {
    const panels = getEnclosingPanels(this);
    /** @type {Result[]} */
    const results = JSON.parse(panels.querySelector("[data-results]")?.getAttribute("data-results") ?? "[]");
    const result = results.find(({ threshold }) => threshold === getRequestedThreshold(0));
    this.#point.hidden = !this.plot || !result;
    if (!result) return;
    panels.querySelectorAll(".knn-table td > span[style^='--strength']").forEach((cell, index) => {
      const [text, strength] = result.cells[index] ?? [];
      if (text === undefined) return; // The matrix of another scene has not been replaced yet.
      setText(cell, text);
      cell.setAttribute("style", `--strength:${strength}`);
    });
    if (!this.plot) return;
    const { left, top, width, height, layout } = this.plot;
    const [x, y] = [layout.xaxis.range, layout.yaxis.range].map(([low, high], axis) => (result.location[axis] - low) / (high - low));
    this.#point.style.translate = `${left + x * width}px ${top + (1 - y) * height}px`;
    this.#label.style.translate = `${x > 0.65 ? "-100%" : "0"} ${y < 0.25 ? "-1.9em" : "0"}`;
    setText(this.#label, result.label);
  }
}
