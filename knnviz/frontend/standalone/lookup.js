// Looks up what a figure shows in Python's frames and tables. It computes no distance and no vote.
import { getOrCompute, loadBytes, loadJson } from "./blobs.js";

/** @import {AnswerTable, FigureFrame, FigureVerdict, NeighborTable, Pane, Picture, StoredPane, StoredPicture, TableColumn} from "../shared/types.js" */
/** A location of the grid: its index among `count` locations, and its coordinates.
 * @typedef {{index: number, count: number, query: number[]}} GridLocation
 */

const WEDGE_SEGMENT_COUNT = 96;

/** @type {Map<string, Promise<Int32Array>>} */
const integerCache = new Map();

/** Return the integers of `column`, by inverting the encodings of columns.py. @param {TableColumn} column */
function loadIntegers({ blob, length, strides, listLength }) {
  return getOrCompute(integerCache, [blob, length, listLength, strides].join(), async () => {
    const [bytes, integers] = [await loadBytes(blob), new Int32Array(length)];
    for (let offset = 0, shift = 0; offset < bytes.length; offset += length, shift += 8) {
      for (let index = 0; index < length; index++) integers[index] |= bytes[offset + index] << shift;
    }
    for (let index = 0; strides.length && index < length; index++) integers[index] = (integers[index] >>> 1) ^ -(integers[index] & 1);
    for (const stride of strides) {
      for (let index = stride; index < length; index++) integers[index] += integers[index - stride];
    }
    for (let index = 0; listLength && index < length; index++) {
      const code = integers[index] - listLength;
      integers[index] = code < listLength ? integers[index - listLength + code] : code - listLength;
    }
    return integers;
  });
}

/** Return the entries of `column` at `location`. @param {TableColumn} column @param {GridLocation} location @returns {Promise<any[]>} */
async function readEntries(column, { index, count }) {
  const width = column.length / count;
  const integers = [...(await loadIntegers(column)).subarray(index * width, (index + 1) * width)];
  return integers.map((integer) => (column.values ? column.values[integer] : integer));
}

/** Return the one entry of each of `columns` at `location`. @param {TableColumn[]} columns @param {GridLocation} location */
function readRow(columns, location) {
  return Promise.all(columns.map(async (column) => (await readEntries(column, location))[0]));
}

/** @param {StoredPane} stored @returns {Promise<Pane>} */
async function loadPane(stored) {
  const layers = [stored.inside, stored.above, stored.overlay, stored.footer].map((marks) =>
    Promise.all(marks.map((mark) => (typeof mark === "string" ? loadJson(mark) : mark))),
  );
  const [inside, above, overlay, footer] = await Promise.all(layers);
  return { ...stored, inside, above, overlay, footer };
}

/** Return a picture whose panes the caller may modify. @param {StoredPicture} stored @returns {Promise<Picture>} */
export async function loadPicture(stored) {
  const [base, panes] = await Promise.all([loadJson(stored.base), Promise.all(stored.panes.map(loadPane))]);
  return { ...base, panes };
}

/** Return the outline's vertices, as x, y, x, y, ... @param {NeighborTable["outline"]} outline @param {GridLocation} location */
async function readOutline(outline, location) {
  if (outline.type === "ListedOutline") return (await readRow([outline.lines], location))[0];
  if (outline.type === "ScaledOutline") {
    /** @type {[number[][], number[]]} */
    const [[offsets, directions], [size]] = await Promise.all([loadJson(outline.shape), readRow([outline.sizes], location)]);
    return directions.map((direction, index) => location.query[index % 2] + offsets[index] + size * direction);
  }
  const { origin, semiAxes, angleUnit } = outline;
  const [middle, halfAngle] = await readRow([outline.angles, outline.halfAngles], location);
  const arc = Array.from({ length: WEDGE_SEGMENT_COUNT + 1 }, (_, step) => {
    const angle = (middle + halfAngle * ((2 * step) / WEDGE_SEGMENT_COUNT - 1)) * angleUnit;
    return [origin[0] + semiAxes[0] * Math.cos(angle), origin[1] + semiAxes[1] * Math.sin(angle)];
  });
  return [origin, ...arc, origin].flat();
}

/** Add the neighbors at `location` to `pane`, with their ranks and outline.
 * @param {Pane} pane @param {NeighborTable} table @param {GridLocation} location
 */
async function addNeighbors(pane, table, location) {
  const [rows, directions, line] = await Promise.all([
    readEntries(table.rows, location),
    readEntries(table.ranks, location),
    readOutline(table.outline, location),
  ]);
  pane.neighbors = rows.slice(0, table.k);
  const ranks = [...pane.neighbors.keys()].filter((rank) => directions[rank]);
  const [at, away, words] = [ranks.map((rank) => rows[rank]), ranks.map((rank) => directions[rank]), ranks.map((rank) => `${rank + 1}`)];
  const rankMarks = table.rankMarks.map((mark) => ("places" in mark ? { ...mark, words, places: { ...mark.places, at, away } } : mark));
  // The links are the last mark inside, and the query's disc and text are the last two above.
  pane.inside.splice(-1, 0, { type: "Path", lines: [line], pen: table.outlinePen });
  pane.above.splice(-2, 0, ...rankMarks);
}

/** @param {AnswerTable} table @param {GridLocation} location @returns {Promise<FigureVerdict>} */
async function readVerdict(table, location) {
  const groups = [[table.headlines, table.reasons, table.notes], table.proportions, table.totals];
  const [[[headline, prediction], reason, notes], proportions, totals] = await Promise.all(groups.map((columns) => readRow(columns, location)));
  return { headline, prediction, reason, notes, proportions, totals };
}

/** Return the board and each model's verdict, for the query at `location` or else for the scene's own.
 * @param {FigureFrame} frame @param {GridLocation | null} location
 */
export async function lookUpBoard({ picture: initialPicture, models, gridFrame }, location) {
  if (!location || !gridFrame) return { picture: await loadPicture(initialPicture), verdicts: models.map(({ verdict }) => verdict) };
  const [picture, tables] = await Promise.all([loadPicture(gridFrame.picture), Promise.all(gridFrame.tables.map((name) => name && loadJson(name)))]);
  const verdicts = picture.panes.map(async (pane, model) => {
    /** @type {AnswerTable | null} */
    const table = tables[model];
    pane.query = [location.query[0], location.query[1] ?? pane.query[1]];
    if (!table) return models[model].verdict;
    const [verdict, heights] = await Promise.all([
      readVerdict(table, location),
      readRow(table.heights ? [table.heights] : [], location),
      table.neighbors && addNeighbors(pane, table.neighbors, location),
    ]);
    pane.query[1] = heights[0] ?? pane.query[1];
    return verdict;
  });
  return { picture, verdicts: await Promise.all(verdicts) };
}
