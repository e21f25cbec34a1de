// Prepares a canvas and a theme for the painter.

/** Return the painter's theme, from the CSS properties of `element`. @param {Element} element */
export function readTheme(element) {
  const css = getComputedStyle(element);
  return {
    ink: css.getPropertyValue("--st-text-color"),
    paper: css.getPropertyValue("--st-background-color"),
    font: css.getPropertyValue("--st-font"),
    zoom: Number(css.getPropertyValue("--zoom")),
  };
}

/**
 * Resize and clear `canvas`, and return its context with the origin at the plot's top left.
 * @param {HTMLCanvasElement} canvas
 * @param {import("../shared/viewport.js").Viewport} viewport
 * @param {number} zoom
 * @param {{left: number, right: number, top: number, bottom: number}} margin In CSS pixels at zoom 1.
 */
export function resetCanvas(canvas, viewport, zoom, margin) {
  const scale = devicePixelRatio;
  const width = Math.round((viewport.side + (margin.left + margin.right) * zoom) * scale);
  const height = Math.round((viewport.height + (margin.top + margin.bottom) * zoom) * scale);
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${width / scale}px`, height: `${height / scale}px` });
  }
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.resetTransform();
  context.clearRect(0, 0, width, height);
  context.setTransform(scale, 0, 0, scale, margin.left * zoom * scale, margin.top * zoom * scale);
  return context;
}
