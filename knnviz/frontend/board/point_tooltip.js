// The tooltip with the name of a hovered or tapped point.
import { createElement } from "../shared/elements.js";
import { syncClient } from "../sync/sync_client.js";

const tooltip = createElement("div", { class: "knn-name", dir: "auto" });

/**
 * Show the name of the point in `row`, or hide the tooltip if there is none.
 * @param {HTMLElement} plot
 * @param {import("../sync/optimistic_edits.js").PaneState} state
 * @param {number | undefined} row
 */
export function showTooltip(plot, { points, viewport }, row) {
  const name = row === undefined ? "" : points.names?.[row];
  if (row === undefined || !name) return hideTooltip();
  const [x, y] = viewport.toPixels(points.x[row], points.y[row]);
  tooltip.textContent = name;
  // The translation keeps the tooltip inside the plot near an edge.
  tooltip.style.cssText = `left: ${x}px; top: ${y}px; translate: ${(-100 * x) / viewport.side}% -140%`;
  plot.append(tooltip);
}

export function hideTooltip() {
  tooltip.remove();
}

syncClient.addEventListener("edit", () => syncClient.activeEdit && hideTooltip());
