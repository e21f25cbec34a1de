// Converts between data coordinates and the plot's CSS pixels.

/** @import {Axis} from "./types.js" */

export class Viewport {
  /** @param {Axis[]} axes @param {number} side The plot's width, in pixels. @param {number} height */
  constructor(axes, side, height = side) {
    this.axes = axes;
    this.side = side;
    this.height = height;
  }

  /** @param {number} x @param {number} y @returns {[number, number]} */
  toPixels(x, y) {
    const [[left, right], [bottom, top]] = [this.axes[0].limits, this.axes[1].limits];
    return [((x - left) / (right - left)) * this.side, ((top - y) / (top - bottom)) * this.height];
  }

  /** Return the data coordinates of `pixels`, clamped to the axis limits and rounded as Python rounds them.
   * @param {number[]} pixels
   */
  toData([pixelX, pixelY]) {
    return [pixelX / this.side, 1 - pixelY / this.height].map((fraction, axis) => {
      const { limits, decimals } = this.axes[axis];
      const value = limits[0] + Math.min(Math.max(fraction, 0), 1) * (limits[1] - limits[0]);
      return Number((Math.round(value * 10 ** decimals) / 10 ** decimals).toPrecision(15));
    });
  }
}
