// The SVG icons of tools and of class markers.
import { createSvgElement } from "../shared/elements.js";

/** @import {Style} from "../shared/types.js" */

/** @param {string} path On a 24 x 24 grid. @param {string} [fill] */
export function createIcon(path, fill) {
  const shape = createSvgElement("path", fill ? { d: path, fill } : { d: path });
  return createSvgElement("svg", { viewBox: "0 0 24 24", "aria-hidden": "true", class: fill ? "knn-marker" : "knn-icon" }, shape);
}

/** @param {Style} style */
export function createMarkerIcon({ corners, color }) {
  if (!corners) return createIcon("M4 12a8 8 0 1 0 16 0a8 8 0 1 0-16 0", color);
  return createIcon(`M${corners.map(([x, y]) => `${12 + 8 * x} ${12 - 8 * y}`).join("L")}Z`, color);
}
