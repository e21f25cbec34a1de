// Renders a digit's pixels as SVG, which inherits the theme's colors.

import { createSvgElement } from "../shared/elements.js";

const GRID_SIZE = 8;

export class PixelGrid {
  #squares;
  #numbers;

  /** @param {boolean} hasNumbers */
  constructor(hasNumbers) {
    const cells = Array.from({ length: GRID_SIZE * GRID_SIZE }, (_, index) => [index % GRID_SIZE, Math.floor(index / GRID_SIZE)]);
    this.#squares = cells.map(([x, y]) => createSvgElement("rect", { x: 10 * x, y: 10 * y, width: 10, height: 10 }));
    this.#numbers = hasNumbers ? cells.map(([x, y]) => createSvgElement("text", { x: 10 * x + 5, y: 10 * y + 6.6 })) : [];
    const attributes = { class: "knn-pixels", viewBox: `0 0 ${10 * GRID_SIZE} ${10 * GRID_SIZE}`, "aria-hidden": "true" };
    this.element = createSvgElement("svg", attributes, ...this.#squares, ...this.#numbers);
  }

  /** @param {number[]} values Pixel intensities, or their signed differences. @param {number} maxValue */
  render(values, maxValue) {
    values.forEach((value, index) => {
      const opacity = Math.abs(value) / maxValue;
      this.#squares[index].setAttribute("opacity", String(opacity));
      this.#squares[index].classList.toggle("less", value < 0);
      this.#numbers[index]?.replaceChildren(value ? String(Math.abs(value)) : "");
      this.#numbers[index]?.classList.toggle("on-ink", opacity > 0.5);
    });
  }
}
