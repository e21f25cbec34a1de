// A live class in the durable store: its key, its results, and the teacher's step and scenes.
// The tab that wrote the record last controls the class.

import { DRAFT, lessons } from "./blob_storage.js";
import { canWrite, deleteRecord, listRecords, readRecord, writeRecord } from "./durable_store.js";

/**
 * @typedef {object} ClassRecord
 * @property {string} key
 * @property {string} code
 * @property {Record<string, string>} parts The results, which only the server reads.
 * @property {{choices: unknown}} [snapshot] What session_snapshot.py needs to resume at the same step.
 * @property {number} [revision]
 * @property {string} [writer]
 */

const PREFIX = "knnviz-teacher ";
export const RESULTS_RECORD = "knnviz-results";
const LIFETIME_MS = 12 * 60 * 60 * 1000;
const WRITE_INTERVAL_MS = 300;
const PING_TIMEOUT_MS = 1500;

/** The class that this tab controls, with any changes that are not written yet. @type {ClassRecord | null} */
let controlledClass = listRecords(PREFIX).find((record) => canWrite(record)) ?? null;
let writeTimer = 0;

/** Return the class that this tab controls, or null if it has ended or another tab has taken over. */
export function getControlledClass() {
  const stored = controlledClass && readRecord(PREFIX + controlledClass.key);
  return (controlledClass = stored && canWrite(stored) ? controlledClass : null);
}

/** Return a class of this browser that this tab could resume. @returns {ClassRecord | undefined} */
export function findResumableClass() {
  return listRecords(PREFIX).findLast((record) => record.snapshot && record.code);
}

/** Take control of the class in `record`. @param {ClassRecord} record */
export function takeControl(record) {
  controlledClass = record;
  writeControlled();
}

/** Take control of the class with `key`, unless this tab has it already. @param {string} key */
export function registerClass(key) {
  if (getControlledClass()?.key === key || readRecord(PREFIX + key)) return;
  deleteRecord(RESULTS_RECORD);
  takeControl({ key, code: "", parts: {} });
}

/** @param {string} code @param {Record<string, string>} changedParts */
export function saveResults(code, changedParts) {
  updateControlled({ code, parts: { ...controlledClass?.parts, ...changedParts } });
}

/** Store `snapshot`, at once if the step has changed: a tab that is killed gets no `pagehide`.
 * @param {{choices: unknown, page: string, scenes: object}} snapshot
 */
export function saveSnapshot(snapshot) {
  const hasNewChoices = JSON.stringify(snapshot.choices) !== JSON.stringify(controlledClass?.snapshot?.choices);
  const { [DRAFT]: _draft, ...openedLessons } = lessons; // The draft has its own record.
  updateControlled({ snapshot: Object.assign({ lessons: openedLessons }, snapshot) });
  if (hasNewChoices) flushChanges();
}

/** Erase an ended class's key, and keep only its CSV. @param {string} key @param {string} csv */
export function archiveClass(key, csv) {
  deleteRecord(PREFIX + key);
  deleteRecord(RESULTS_RECORD);
  writeRecord(RESULTS_RECORD, { csv });
}

/** @param {Partial<ClassRecord>} changes */
function updateControlled(changes) {
  if (!controlledClass) return;
  Object.assign(controlledClass, changes);
  writeTimer ||= setTimeout(flushChanges, WRITE_INTERVAL_MS);
}

function flushChanges() {
  clearTimeout(writeTimer);
  writeTimer = 0;
  if (getControlledClass()) writeControlled();
}

function writeControlled() {
  if (!controlledClass) return;
  const value = { ...controlledClass, expiresAt: Date.now() + LIFETIME_MS };
  writeRecord(PREFIX + controlledClass.key, value, controlledClass.revision);
}

/** Return whether an open tab controls the class with `code`. @param {string} code @returns {Promise<boolean>} */
export function pingController(code) {
  const channel = new BroadcastChannel(PREFIX);
  channel.postMessage({ ping: code });
  return new Promise((resolve) => {
    channel.onmessage = ({ data }) => data.pong === code && resolve(true);
    setTimeout(resolve, PING_TIMEOUT_MS, false);
  }).finally(() => channel.close());
}

const pings = new BroadcastChannel(PREFIX);
pings.onmessage = ({ data }) => data.ping && data.ping === getControlledClass()?.code && pings.postMessage({ pong: data.ping });
addEventListener("pagehide", flushChanges);
