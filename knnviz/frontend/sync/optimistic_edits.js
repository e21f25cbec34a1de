// Applies unconfirmed edits to the last frame, so that a gesture shows before Python responds.
import { syncClient } from "./sync_client.js";

/** @import {Frame, Pane, Points} from "../shared/types.js" */
/** @import {Viewport} from "../shared/viewport.js" */

/** What a pane displays, unconfirmed edits included.
 * @typedef {{frame: Frame, viewport: Viewport, points: Points, query: number[]}} PaneState
 */

export const ERASED_STYLE = -1; // The style index of a point whose erasure is unconfirmed.
const NO_ID = -1;

/** Return the most recently requested k of `model`, confirmed or not. @param {number} model */
export function getRequestedK(model) {
  const lastEdit = syncClient.unconfirmedEdits.filter((edit) => edit.type === "k").findLast((edit) => edit.model === model);
  return lastEdit?.k ?? syncClient.frame?.models[model]?.k ?? 1;
}

/** Return the most recently requested threshold of `model`, or null for the majority vote. @param {number} model */
export function getRequestedThreshold(model) {
  const lastEdit = syncClient.unconfirmedEdits.filter((edit) => edit.type === "threshold").findLast((edit) => edit.model === model);
  return (lastEdit ?? syncClient.frame?.models[model])?.threshold ?? null;
}

/**
 * Return the points and the query of `pane` with the unconfirmed edits applied. No argument is modified.
 * @param {Frame} frame
 * @param {Points} confirmedPoints
 * @param {Pane} pane
 */
export function applyUnconfirmedEdits(frame, confirmedPoints, pane) {
  const edits = syncClient.unconfirmedEdits;
  const { id, x, y, style, held } = confirmedPoints;
  const points = edits.length
    ? { ...confirmedPoints, id: [...id], x: [...x], y: [...y], style: [...style], held: [...held] }
    : confirmedPoints;
  let query = pane.query;
  /** @param {number | string} target */
  const getStyle = (target = 0) => (frame.kind === "classes" ? Number(target) : frame.styles.length >> 1);
  for (const edit of edits) {
    if (edit.type === "add") {
      points.held[points.id.length] = Number(edit.heldOut);
      points.id.push(NO_ID);
      points.x.push(edit.at[0]);
      points.y.push(edit.at[1]);
      points.style.push(getStyle(edit.target));
    } else if (edit.type === "move") {
      const row = points.id.indexOf(edit.id);
      if (row >= 0) [points.x[row], points.y[row]] = edit.at;
    } else if (edit.type === "erase" || (edit.type === "relabel" && frame.kind === "classes")) {
      for (const row of edit.ids.map((id) => points.id.indexOf(id))) {
        if (row >= 0) points.style[row] = edit.type === "erase" ? ERASED_STYLE : getStyle(edit.target);
      }
    } else if ((edit.type === "query" || edit.type === "hover") && edit.at) {
      query = frame.kind === "curve" ? [edit.at[0], query[1]] : edit.at;
    }
  }
  return { points, query };
}
