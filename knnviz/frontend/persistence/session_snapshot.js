// The session snapshot: the tab's scenes and persisted state, which survive a reload and a server restart.

import { DRAFT, lessons, loadTable } from "./blob_storage.js";
import { getControlledClass, saveSnapshot } from "./class_record.js";
import { STORAGE_KEY, readItem, writeItem } from "./session_storage.js";
import { wasOpenedByLink, getLinkParameters } from "./navigation.js";

/** @import {Edit, Frame, StoredStep, LoggedEdit} from "../shared/types.js" */

/**
 * The value in sessionStorage, from which session_snapshot.py restores a session.
 * @typedef {object} Snapshot
 * @property {number} [version] The version of the format. A snapshot with none is version 1.
 * @property {string} session
 * @property {Record<string, {position: number, steps: Record<number, StoredStep>}>} histories
 * @property {unknown} choices The persisted state.
 * @property {string} followed A digest of the last link that was opened.
 * @property {string} address The URL's parameters when the snapshot was taken.
 * @property {LoggedEdit[]} log The edits that the histories don't include yet.
 */

const WRITE_DELAY_MS = 300;
// These commands had other fields in version 1. Each is sent again if it is still needed.
const VERSION_1_COMMANDS = ["gather", "releaseClass", "loadDraft", "keptLessons", "keptTable", "resendSteps"];

/** @type {Snapshot | null} */
let snapshot = JSON.parse(readItem(STORAGE_KEY) ?? "null");
let writeTimer = 0;
if (snapshot && !snapshot.version) snapshot.log = snapshot.log.filter(({ type }) => !VERSION_1_COMMANDS.includes(type));

function writeSnapshot() {
  if (snapshot) writeItem(STORAGE_KEY, JSON.stringify(snapshot));
}

/**
 * Update the snapshot from `frame`, and return the IDs of the undo steps that the snapshot lacks.
 * @param {Frame} frame
 * @param {LoggedEdit[]} log The edits that the frame doesn't include.
 */
export function updateSnapshot(frame, log) {
  if (!frame.keep || !frame.token) return [];
  const { version, choices, followed, page, newSteps } = frame.keep;
  const histories = { ...snapshot?.histories };
  const oldSteps = Object.values(histories).flatMap(({ steps }) => Object.values(steps));
  const stepsById = new Map(oldSteps.map((step) => [step.id, step]));
  for (const step of newSteps) stepsById.set(step.id, { ...step, token: step.token || frame.token });
  const missingIds = [];
  for (const [name, { position, stepIds }] of Object.entries(frame.keep.histories)) {
    histories[name] = { position, steps: {} };
    for (const [index, id] of Object.entries(stepIds)) {
      const step = stepsById.get(id);
      if (step) histories[name].steps[+index] = step;
      else missingIds.push(id);
    }
  }
  snapshot = { version, session: frame.session, histories, choices, followed, address: getLinkParameters(), log: [...log] };
  clearTimeout(writeTimer);
  writeTimer = setTimeout(writeSnapshot, WRITE_DELAY_MS);
  if (frame.classKey) saveSnapshot({ choices, page, scenes: getCurrentScenes(snapshot) });
  return missingIds;
}

/** Return each scene's current step, unless that needs a large table. @param {Snapshot} snapshot */
function getCurrentScenes({ histories }) {
  const entries = Object.entries(histories).map(([name, { position, steps }]) => /** @type {const} */ ([name, steps[position]]));
  return Object.fromEntries(entries.filter(([, step]) => step && !step.table));
}

/** Record an edit that the snapshot doesn't include yet. @param {LoggedEdit} edit */
export function recordEdit(edit) {
  const last = snapshot?.log.at(-1);
  if (last && supersedes(edit, last)) snapshot?.log.pop();
  snapshot?.log.push(edit);
}

/** Return whether `edit` makes `last` redundant, as in a drag, a scrub or a key repeat, but not in a stroke.
 * @param {Edit} edit
 * @param {Edit} last
 */
export function supersedes(edit, last) {
  return !edit.live && !last.live && edit.type === last.type && edit.gesture === last.gesture;
}

/** Return the large tables that the histories need, by scene. @param {Snapshot} snapshot */
function getRequiredTables({ histories }) {
  const entries = Object.entries(histories).flatMap(([sceneName, { steps }]) => {
    const versions = Object.values(steps).flatMap((step) => step.table ?? []);
    const [name, token] = versions.length ? loadTable(sceneName) : [];
    return versions.includes(name) ? [[sceneName, { name, token }]] : [];
  });
  return Object.fromEntries(entries);
}

/** Return what the server needs to restore this tab's class, or null. */
function getClassToRestore() {
  const record = getControlledClass();
  return record && { key: record.key, parts: record.parts };
}

/**
 * Return the snapshot and the edits with which to restore a new session, or null if there are none.
 * @param {boolean} isReload Whether it is the first session since the page loaded.
 */
export function getRestoreRequest(isReload) {
  if (!snapshot && !(DRAFT in lessons)) return null;
  snapshot ??= { session: "", histories: {}, choices: {}, followed: "", address: "", log: [] };
  // A link takes precedence over the snapshot when it is followed, but not when it is reloaded.
  const isNewer = !isReload || (snapshot.address === getLinkParameters() && !wasOpenedByLink(window));
  const { version, session, histories, choices, followed, log } = snapshot;
  const [tables, taught] = [getRequiredTables(snapshot), getClassToRestore()];
  return {
    copy: { version, session, histories, choices, followed, isReload, isNewer, lessons, tables, taught },
    edits: isNewer || !getLinkParameters() ? log : [],
  };
}

addEventListener("pagehide", writeSnapshot);
