// Turns mouse, pen and touch gestures on a pane into edits.
import { isPageScrollable } from "../streamlit/dom.js";
import { syncClient } from "../sync/sync_client.js";
import { hideTooltip, showTooltip } from "./point_tooltip.js";
import { ERASED_STYLE } from "../sync/optimistic_edits.js";
import { createAddEdit, getNewPointTarget, getActiveTool } from "./tools.js";

/** @import {Edit} from "../shared/types.js" */
/** @import {PaneState} from "../sync/optimistic_edits.js" */

/** Handlers that take the pointer's pixel position. `end` gets an empty array if the gesture is canceled.
 * @typedef {{move(position: number[]): void, end?(position: number[]): void, allowsScroll?: boolean}} Gesture
 */

const CLICK_TOLERANCE_PX = 4; // The largest movement that still counts as a click.
const TAP_TOLERANCE_PX = 8;
const MOUSE_RADIUS_PX = 9;
const TOUCH_RADIUS_PX = 18;
const LONG_PRESS_MS = 250; // A touch that is stationary this long starts an edit, not a scroll.
const DENSE_POINT_COUNT = 8; // With more points than this under a touch, it may be a scroll.
const BRUSH_RADIUS_PX = 14;
const SPRAY = { radius: 26, intervalMs: 45 };
const HOVER_GESTURE_ID = 0;

/** Attach the gesture handlers to `plot`. @param {HTMLElement} plot @param {() => PaneState | undefined} getState */
export function listenToPointer(plot, getState) {
  /** @type {(Gesture & {pointer: number}) | null} */
  let active = null;

  /** @param {PointerEvent} event */
  function getPosition(event) {
    const box = plot.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  plot.oncontextmenu = (event) => event.preventDefault();
  plot.onpointerdown = (event) => {
    if (active || ![0, 2].includes(event.button) || !getState()) return;
    plot.setPointerCapture(event.pointerId);
    const getCurrentState = /** @type {() => PaneState} */ (getState);
    const start = getPosition(event);
    const startGesture = () => createGesture(getCurrentState, start, event);
    const [state, isTouch] = [getCurrentState(), event.pointerType === "touch"];
    if (isTouch) showTooltip(plot, state, findRowsNear(state, start, TOUCH_RADIUS_PX)[0]);
    const mayScroll = isTouch && isPageScrollable() && isEditUnavoidable(state, start);
    active = Object.assign(mayScroll ? deferUnlessScrolling(start, startGesture) : startGesture(), { pointer: event.pointerId });
  };
  // A touch that drags nothing scrolls the page.
  plot.addEventListener("touchmove", (event) => active && !active.allowsScroll && event.preventDefault(), { passive: false });
  plot.onpointermove = (event) => {
    const state = getState();
    if (active?.pointer === event.pointerId) active.move(getPosition(event));
    else if (!active && state) handleHover(plot, state, getPosition(event));
  };
  plot.onpointerleave = (event) => event.pointerType === "touch" || hideTooltip();
  plot.onpointerup = plot.onpointercancel = (event) => {
    if (active?.pointer !== event.pointerId) return;
    active.end?.(event.type === "pointerup" ? getPosition(event) : []);
    active = null;
    if (syncClient.activeEdit) syncClient.endGesture();
  };
}

/** Return whether any touch near `position` would edit: a brush tool is active, or the points are dense.
 * @param {PaneState} state
 * @param {number[]} position
 */
function isEditUnavoidable(state, position) {
  if (["spray", "erase", "relabel"].includes(getActiveTool(state.frame))) return true;
  return !isOnQuery(state, position, TOUCH_RADIUS_PX) && findRowsNear(state, position, TOUCH_RADIUS_PX).length > DENSE_POINT_COUNT;
}

/**
 * Defer `startGesture` until a tap, a long press or a horizontal move. A vertical swipe scrolls the page instead.
 * @param {number[]} start
 * @param {() => Gesture} startGesture
 * @returns {Gesture}
 */
function deferUnlessScrolling(start, startGesture) {
  /** @type {Gesture | undefined} */
  let gesture;
  let isSwipe = false;
  const longPressTimer = setTimeout(() => (gesture ??= startGesture()), LONG_PRESS_MS);
  return {
    get allowsScroll() {
      return !gesture || gesture.allowsScroll;
    },
    move(position) {
      const [distanceX, distanceY] = [Math.abs(position[0] - start[0]), Math.abs(position[1] - start[1])];
      if (!gesture && !isSwipe && Math.hypot(distanceX, distanceY) > TAP_TOLERANCE_PX) {
        clearTimeout(longPressTimer);
        if (distanceX > distanceY) gesture = startGesture();
        else isSwipe = true;
      }
      gesture?.move(position);
    },
    end(position) {
      clearTimeout(longPressTimer);
      if (position.length && !isSwipe) gesture ??= startGesture();
      gesture?.end?.(position);
    },
  };
}

/** Return the rows within `radius` pixels of a position, nearest first.
 * @param {PaneState} state
 * @param {number[]} position
 * @param {number} radius
 */
function findRowsNear({ viewport, points }, [x, y], radius) {
  const matches = [];
  for (let row = points.x.length - 1; row >= 0; row--) {
    const [pointX, pointY] = viewport.toPixels(points.x[row], points.y[row]);
    const distance = Math.hypot(pointX - x, pointY - y);
    if (distance <= radius && points.id[row] >= 0 && points.style[row] !== ERASED_STYLE) matches.push({ row, distance });
  }
  return matches.sort((a, b) => a.distance - b.distance).map(({ row }) => row);
}

/** @param {PaneState} state @param {number[]} position @param {number} radius */
function isOnQuery({ frame, viewport, query }, [x, y], radius) {
  const [queryX, queryY] = viewport.toPixels(query[0], query[1]);
  return !frame.follow && !frame.picture?.isBare && Math.hypot(queryX - x, queryY - y) <= radius + 3;
}

/** Update the cursor and the tooltips, and move the query if it follows the pointer.
 * @param {HTMLElement} plot @param {PaneState} state @param {number[]} position
 */
function handleHover(plot, state, position) {
  const { frame, viewport, points } = state;
  if (frame.follow && !frame.picture?.isBare) {
    syncClient.previewEdit({ type: "hover", at: viewport.toData(position), gesture: HOVER_GESTURE_ID });
  }
  const [row] = findRowsNear(state, position, MOUSE_RADIUS_PX);
  const canGrab = isOnQuery(state, position, MOUSE_RADIUS_PX) || (row !== undefined && getActiveTool(frame) === "add");
  showTooltip(plot, state, row);
  plot.style.cursor = canGrab ? "grab" : "";
  const name = frame.classes.find(({ slot }) => slot === points.style[row])?.name;
  const label = name ?? points.value?.[row] ?? "";
  plot.title = row === undefined ? "" : `Row ${points.id[row] + 1}: (${points.x[row]}, ${points.y[row]}) ${label}`;
}

/**
 * Return the gesture of the active tool for a pointer that went down at `start`.
 * @param {() => PaneState} getState
 * @param {number[]} start
 * @param {PointerEvent} event
 * @returns {Gesture}
 */
function createGesture(getState, start, event) {
  const { frame, viewport, points } = getState();
  if (frame.pick) {
    /** @param {number[]} position */
    const end = (position) => position.length && syncClient.send({ type: "pick", at: viewport.toData(position) });
    return { move() {}, end, allowsScroll: true };
  }
  const gesture = syncClient.createGestureId();
  /** @param {Edit} edit */
  const sendLiveEdit = (edit) => syncClient.send({ ...edit, gesture, live: true });
  const isSecondary = event.button === 2 || event.ctrlKey; // Ctrl+click is the right-click of macOS.
  const tool = isSecondary && frame.canEdit ? "erase" : getActiveTool(frame);
  if (tool === "erase" || tool === "relabel") return createBrushGesture(getState, start, tool, sendLiveEdit);
  if (tool === "spray") return createSprayGesture(getState, start, sendLiveEdit);
  if (tool === "query" && frame.picture?.isBare) return { move() {}, allowsScroll: true };

  const isTouch = event.pointerType === "touch";
  const [radius, tolerance] = isTouch ? [TOUCH_RADIUS_PX, TAP_TOLERANCE_PX] : [MOUSE_RADIUS_PX, CLICK_TOLERANCE_PX];
  const [row] = findRowsNear(getState(), start, radius);
  const id = points.id[row];
  const dragsQuery = (tool === "query" && !isTouch) || isOnQuery(getState(), start, radius);
  const dragsPoint = !dragsQuery && tool === "add" && id !== undefined;
  let hasMoved = false;
  return {
    allowsScroll: !dragsQuery && !dragsPoint,
    move(position) {
      hasMoved ||= Math.hypot(position[0] - start[0], position[1] - start[1]) > tolerance;
      if (hasMoved && dragsQuery) syncClient.previewEdit({ type: "query", at: viewport.toData(position), gesture });
      else if (hasMoved && dragsPoint) syncClient.previewEdit({ type: "move", id, at: viewport.toData(position), gesture });
    },
    end(position) {
      if (hasMoved || !position.length) return; // Only a click adds a point or sets the query.
      if (tool === "add" && isTouch && points.names?.[row]) return; // The tap showed the point's tooltip.
      if (tool === "add") syncClient.send(createAddEdit(frame, viewport.toData(start)));
      else if (id === undefined) syncClient.send({ type: "query", at: viewport.toData(start) });
      else syncClient.send({ type: "queryPoint", id });
    },
  };
}

/**
 * Return a gesture that erases or relabels the clicked point, and every point that the stroke crosses.
 * @param {() => PaneState} getState
 * @param {number[]} start
 * @param {"erase" | "relabel"} type
 * @param {(edit: Edit) => void} sendLiveEdit
 * @returns {Gesture}
 */
function createBrushGesture(getState, start, type, sendLiveEdit) {
  const editedIds = new Set();
  let lastPosition = start;
  /** @param {number[]} rows */
  function editRows(rows) {
    const ids = rows.map((row) => getState().points.id[row]).filter((id) => !editedIds.has(id));
    ids.forEach((id) => editedIds.add(id));
    if (ids.length) sendLiveEdit({ type, ids, target: getNewPointTarget(getState().frame) });
  }
  editRows(findRowsNear(getState(), start, BRUSH_RADIUS_PX).slice(0, 1));
  return {
    move(position) {
      const length = Math.hypot(position[0] - lastPosition[0], position[1] - lastPosition[1]);
      if (length <= CLICK_TOLERANCE_PX) return;
      const sampleCount = Math.ceil(length / CLICK_TOLERANCE_PX);
      const path = Array.from({ length: sampleCount }, (_, index) =>
        position.map((end, axis) => end + ((lastPosition[axis] - end) * index) / sampleCount),
      );
      editRows([...new Set(path.flatMap((sample) => findRowsNear(getState(), sample, BRUSH_RADIUS_PX)))]);
      lastPosition = position;
    },
  };
}

/**
 * Return a gesture that adds random points around the pointer, on a timer and as it moves.
 * @param {() => PaneState} getState
 * @param {number[]} start
 * @param {(edit: Edit) => void} sendLiveEdit
 * @returns {Gesture}
 */
function createSprayGesture(getState, start, sendLiveEdit) {
  let [center, lastCenter] = [start, start];
  function addRandomPoint() {
    const { frame, viewport } = getState();
    const [angle, distance] = [Math.random() * 2 * Math.PI, Math.sqrt(Math.random()) * SPRAY.radius];
    const point = [center[0] + distance * Math.cos(angle), center[1] + distance * Math.sin(angle)];
    lastCenter = center;
    const isInside = point.every((coordinate) => coordinate >= 0 && coordinate <= viewport.side);
    if (isInside) sendLiveEdit(createAddEdit(frame, viewport.toData(point)));
  }
  addRandomPoint();
  const timer = setInterval(addRandomPoint, SPRAY.intervalMs);
  return {
    move(position) {
      center = position;
      if (Math.hypot(position[0] - lastCenter[0], position[1] - lastCenter[1]) > SPRAY.radius / 2) addRandomPoint();
    },
    end: () => clearInterval(timer),
  };
}
