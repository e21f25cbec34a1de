// Paints one pane's marks on a canvas, as drawing/painter.py does in SVG. It computes only pixel positions.

/** @import {Edit, Length, Look, Mark, Markers, Pane, Pen, Picture, Places, Points, Regions, Scale, Style, Texts} from "../shared/types.js" */
/** @import {Viewport} from "../shared/viewport.js" */
/** What is painted besides the pane. `images` holds the decoded PNGs, and `activeEdit` a drag in progress.
 * @typedef {{frame: {styles: Style[], marks: Mark[]}, viewport: Viewport, points: Points, query: number[],
 *   images: Map<string, ImageBitmap>, activeEdit?: Edit | null}} PaintState
 */
/** @typedef {{ink: string, paper: string, font: string, zoom: number}} Theme */

/** The margins for the axis ticks, in CSS pixels at zoom 1. They must match board.css. */
export const MARGIN = { left: 40, right: 12, top: 12, bottom: 34 };

const SLIDE_ZOOM = 1.5; // At this zoom and above, the board is projected, and hairlines would be invisible.

/** Rendered markers. Copying one is far faster than drawing it. @type {Map<string, HTMLCanvasElement>} */
const spriteCache = new Map();

export class Painter {
  /** CSS pixels per unit of the marks that are being drawn. */
  #scale = 1;

  /**
   * @param {CanvasRenderingContext2D} context With its origin at the plot's top left.
   * @param {Theme} theme
   * @param {PaintState} state
   * @param {Picture} picture
   * @param {Pane} pane
   */
  constructor(context, theme, { frame, viewport, points, query, images, activeEdit }, picture, pane) {
    this.images = images;
    this.activeEdit = activeEdit;
    this.context = context;
    this.theme = theme;
    this.styles = frame.styles;
    this.extraMarks = frame.marks;
    this.viewport = viewport;
    this.points = points;
    this.query = viewport.toPixels(query[0], query[1]);
    this.picture = picture;
    this.pane = pane;
  }

  paint() {
    const { context, viewport, picture, pane } = this;
    Object.assign(context, { lineJoin: "round", textBaseline: "middle" });
    context.save();
    context.beginPath();
    context.rect(0, 0, viewport.side, viewport.height);
    context.clip();
    this.#drawMarks([...pane.inside, ...(pane.overlay ?? [])], picture.scale);
    context.restore();
    this.#drawMarks(picture.grid, picture.gridScale);
    this.#drawMarks([...pane.above, ...this.extraMarks], picture.scale);
    this.#drawMarks(pane.footer ?? []);
  }

  /** @param {Mark[]} marks @param {Scale | null} [scale] */
  #drawMarks(marks, scale) {
    const [zoom, side] = [this.theme.zoom, this.viewport.side];
    const growth = scale ? Math.max(scale.least, Math.min(Math.sqrt(side / zoom / scale.width), scale.most)) : 1;
    this.#scale = zoom * growth;
    marks.forEach((mark) => this.#drawMark(mark));
  }

  /** @param {Mark} mark */
  #drawMark(mark) {
    const { context, viewport } = this;
    context.save();
    if ("pen" in mark) context.setLineDash(mark.pen.dash ?? []);
    if (mark.type === "Image") this.#drawImage(mark.png);
    else if (mark.type === "Regions") this.#drawRegions(mark);
    else if (mark.type === "Path") {
      context.beginPath();
      for (const line of mark.lines) {
        context.moveTo(...viewport.toPixels(line[0], line[1]));
        for (let index = 2; index < line.length; index += 2) context.lineTo(...viewport.toPixels(line[index], line[index + 1]));
      }
      this.#fillAndStroke(mark.pen);
    } else if (mark.type === "Links") {
      // One path per link: a single path with thousands of crossings is far slower to paint.
      const [left, top] = this.query;
      for (const [x, y] of this.pane.neighbors.map((row) => this.#getPointPixels(row))) {
        context.beginPath();
        for (const corner of mark.route) context.lineTo(left + corner[0] * (x - left), top + corner[1] * (y - top));
        this.#fillAndStroke(mark.pen);
      }
    } else if (mark.type === "Discs") {
      this.#forEachPosition(mark.places, (x, y) => {
        context.beginPath();
        context.arc(x, y, this.#resolveLength(mark.radius), 0, 2 * Math.PI);
        this.#fillAndStroke(mark.pen);
      });
    } else if (mark.type === "Boxes") {
      const [top, height] = [viewport.side + mark.top * this.#scale, mark.height * this.#scale];
      context.beginPath();
      for (const [left, right] of mark.spans) context.rect(left * viewport.side, top, (right - left) * viewport.side, height);
      this.#fillAndStroke(mark.pen);
    } else if (mark.type === "Texts") this.#drawTexts(mark);
    else this.#drawMarkers(mark);
    context.restore();
  }

  /** @param {string} png */
  #drawImage(png) {
    const image = this.images.get(png);
    if (image) this.context.drawImage(image, 0, 0, this.viewport.side, this.viewport.side);
  }

  /** @param {Regions} mark */
  #drawRegions(mark) {
    const { context, viewport } = this;
    for (const { loops, pen } of mark.areas) {
      this.#tracePath(mark, loops);
      this.#fillAndStroke(pen);
    }
    if (mark.fade) {
      Object.assign(context, { globalCompositeOperation: "destination-out", globalAlpha: 1 });
      this.#drawImage(mark.fade);
      context.globalCompositeOperation = "source-over";
    }
    for (const { loops, hatch } of mark.areas) {
      if (!hatch) continue;
      context.save();
      this.#tracePath(mark, loops);
      context.clip();
      context.beginPath();
      for (let offset = 0; offset < 2 * viewport.side; offset += mark.hatchGap * this.#scale) {
        context.moveTo(offset, 0);
        context.lineTo(0, offset);
      }
      this.#fillAndStroke(hatch);
      context.restore();
    }
    this.#tracePath(mark, mark.boundary.map((index) => [index]));
    this.#fillAndStroke(mark.pen);
  }

  /** Begin a path with a subpath for each chain of line indices. `-1 - index` reverses a line.
   * @param {Regions} mark @param {number[][]} chains
   */
  #tracePath({ side, lines }, chains) {
    const { context, viewport } = this;
    const unit = viewport.side / side;
    context.beginPath();
    for (const chain of chains) {
      chain.forEach((lineIndex, chainIndex) => {
        const line = lines[lineIndex < 0 ? -1 - lineIndex : lineIndex];
        for (let step = 0; step < line.length; step += 2) {
          const index = lineIndex < 0 ? line.length - 2 - step : step;
          const [x, y] = [line[index] * unit, viewport.side - line[index + 1] * unit];
          if (step) context.lineTo(x, y);
          else if (!chainIndex) context.moveTo(x, y);
        }
      });
    }
  }

  /** @param {number} row */
  #getPointPixels(row) {
    return this.viewport.toPixels(this.points.x[row], this.points.y[row]);
  }

  /** @param {number | number[]} anchor A row, or a location in data units. */
  #getAnchorPixels(anchor) {
    return Array.isArray(anchor) ? this.viewport.toPixels(anchor[0], anchor[1]) : this.#getPointPixels(anchor);
  }

  /** Return the CSS color for `color`, which may be "ink", "paper" or "own". @param {string} color */
  #resolveColor(color, ownColor = "") {
    return color === "ink" || color === "paper" ? this.theme[color] : color === "own" ? ownColor : color;
  }

  /** Return `length` in CSS pixels. @param {Length} length */
  #resolveLength({ pixels = 0, radii = 0 }) {
    const [baseRadius, side] = [this.picture.radius, this.viewport.side];
    const radius = Math.max(baseRadius.least * side, Math.min(baseRadius.pixels, baseRadius.most * side));
    return pixels * this.#scale + radii * radius * this.theme.zoom;
  }

  /** Call `draw` with the pixel position of each visible entry of `places`.
   * @param {Places} places
   * @param {(x: number, y: number, index: number) => void} draw
   */
  #forEachPosition({ at, away, gap, needs = [] }, draw) {
    const offset = this.#resolveLength(gap);
    at.forEach((anchor, index) => {
      if (needs[index] > Math.min(this.viewport.side, this.viewport.height) / this.#scale) return;
      if (anchor === "query" && this.activeEdit?.type === "query") return; // The drag overlay shows it.
      let [x, y] = this.query;
      if (anchor !== "query") [x, y] = this.#getAnchorPixels(anchor);
      const [directionX, directionY] = away[index % away.length];
      draw(x + directionX * offset, y - directionY * offset, index);
    });
  }

  /** Fill and stroke the current path. @param {Pen} pen */
  #fillAndStroke({ stroke, width = 0, opacity = 1, fill, fillOpacity = 1 }) {
    if (fill) Object.assign(this.context, { fillStyle: this.#resolveColor(fill), globalAlpha: fillOpacity }).fill();
    const isHairline = width <= 1 && this.theme.zoom < SLIDE_ZOOM; // Hairlines are faster to paint.
    const lineWidth = isHairline ? width : width * this.#scale;
    if (stroke) Object.assign(this.context, { strokeStyle: this.#resolveColor(stroke), lineWidth, globalAlpha: opacity }).stroke();
  }

  /** @param {Texts} mark */
  #drawTexts({ places, words, size, weight, color, opacity = 1, anchor = "middle", turned, room = 1, halo }) {
    const { context, theme } = this;
    context.font = `${weight} ${size * this.#scale}px ${theme.font}`;
    context.textAlign = anchor === "middle" ? "center" : anchor;
    Object.assign(context, { fillStyle: this.#resolveColor(color), globalAlpha: opacity });
    if (turned) context.rotate(-Math.PI / 2);
    if (halo) Object.assign(context, { strokeStyle: theme.paper, lineWidth: halo * this.#scale });
    this.#forEachPosition(places, (x, y, index) => {
      const [left, top, maxWidth] = [turned ? -y : x, (turned ? x : y) + 0.5, room * this.viewport.side];
      if (halo) context.strokeText(words[index], left, top, maxWidth);
      context.fillText(words[index], left, top, maxWidth);
    });
  }

  /** @param {Markers} mark */
  #drawMarkers({ rows, looks }) {
    const { points, styles, pane } = this;
    const neighbors = new Set(pane.neighbors);
    const listOtherRows = () => [...points.x.keys()].filter((row) => !neighbors.has(row));
    const draggedId = this.activeEdit?.type === "move" ? this.activeEdit.id : null;
    /** Indexed by style and look. @type {HTMLCanvasElement[]} */
    const sprites = [];
    for (const row of rows === "others" ? listOtherRows() : rows === "neighbors" ? neighbors : rows) {
      const [style, look] = [points.style[row], (points.held[row] ?? 0) % looks.length];
      if (!styles[style] || points.id[row] === draggedId) continue;
      const sprite = (sprites[style * looks.length + look] ??= this.#getSprite(styles[style], looks[look]));
      const [[x, y], size] = [this.#getPointPixels(row), sprite.width / devicePixelRatio];
      this.context.drawImage(sprite, x - size / 2, y - size / 2, size, size);
    }
  }

  /** Return a cached canvas that holds one marker. @param {Style} style @param {Look} look */
  #getSprite({ color, corners }, { radii, pen, widest }) {
    const radius = Math.round(this.#resolveLength({ radii }) * 4) / 4;
    const [strokeStyle, fillStyle] = [pen.stroke, pen.fill].map((role) => this.#resolveColor(role ?? "transparent", color));
    const lineWidth = Math.round(Math.min((pen.width ?? 0) * this.#scale, widest * radius) * 4) / 4;
    const key = [corners, radius, strokeStyle, fillStyle, lineWidth, pen.opacity, devicePixelRatio].join();
    const cached = spriteCache.get(key);
    if (cached) return cached;
    const sprite = document.createElement("canvas");
    sprite.width = sprite.height = Math.ceil((3 * radius + 6) * devicePixelRatio);
    const context = /** @type {CanvasRenderingContext2D} */ (sprite.getContext("2d"));
    context.setTransform(devicePixelRatio, 0, 0, -devicePixelRatio, sprite.width / 2, sprite.width / 2);
    if (corners) corners.forEach(([x, y]) => context.lineTo(x * radius, y * radius));
    else context.arc(0, 0, radius, 0, 2 * Math.PI);
    context.closePath();
    Object.assign(context, { strokeStyle, lineWidth, lineJoin: "round", globalAlpha: pen.opacity ?? 1 }).stroke();
    Object.assign(context, { fillStyle, globalAlpha: 1 }).fill();
    if (spriteCache.size > 500) spriteCache.clear();
    spriteCache.set(key, sprite);
    return sprite;
  }
}
