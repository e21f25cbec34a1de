// The selected tool and class. This state exists only in the browser, and is not part of the scene.
import { syncClient } from "../sync/sync_client.js";

/** @import {Edit, Frame} from "../shared/types.js" */

export const toolState = { name: "add", slot: 0, value: "", heldOut: false };

/** Apply `changes` to `toolState`, and rerender the live elements. @param {Partial<typeof toolState>} changes */
export function updateToolState(changes) {
  Object.assign(toolState, changes);
  syncClient.dispatchEvent(new Event("frame"));
}

/** Select the class in `slot`, and switch to the Add tool unless the active tool also uses a class.
 * @param {number} slot
 */
export function selectClass(slot) {
  updateToolState({ slot, name: ["spray", "relabel"].includes(toolState.name) ? toolState.name : "add" });
}

/** Return the selected tool's name, or a fallback if `frame` does not allow that tool. @param {Frame} frame */
export function getActiveTool(frame) {
  if (!frame.canEdit) return "query";
  return toolState.name === "relabel" && frame.kind === "curve" ? "add" : toolState.name;
}

/** Return a new point's class slot, or for regression its value as typed. @param {Frame} frame */
export function getNewPointTarget(frame) {
  if (frame.kind === "classes") {
    return (frame.classes.find(({ slot }) => slot === toolState.slot) ?? frame.classes[0]).slot;
  }
  return frame.kind === "curve" ? 0 : toolState.value; // With one feature, the point's y coordinate is its value.
}

/** @param {Frame} frame @param {number[]} location @returns {Edit} */
export function createAddEdit(frame, location) {
  return { type: "add", at: location, target: getNewPointTarget(frame), heldOut: toolState.heldOut && frame.canHoldOut };
}
