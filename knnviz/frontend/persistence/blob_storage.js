// Stores blobs in sessionStorage: the user's lessons and each scene's large table. Unlike the snapshot,
// they are written only when they change. blob_store.py is the server's side.

import { readRecord, writeRecord } from "./durable_store.js";
import { STORAGE_KEY, readItem, writeItem } from "./session_storage.js";

export const DRAFT = "(draft)";
export const DRAFT_RECORD = "knnviz-draft";
const LESSON_NAMES = [DRAFT, "(opened)"];
const LESSONS_KEY = `${STORAGE_KEY} lessons`;

/** Each scene's table version and token, packed two bytes per character because the quota counts characters.
 * @type {Map<string, string>}
 */
const packedTables = new Map();

/** The tokens of the user's lessons, by name. @type {Record<string, string>} */
export const lessons = JSON.parse(readItem(LESSONS_KEY) ?? "{}");

/** The revision of the shared draft that `lessons` is based on. @type {number | null} */
export let draftRevision = JSON.parse(readItem(`${LESSONS_KEY} revision`) ?? "null");

/** Store a lesson or a table. The draft is also shared with other tabs. @param {{key: string, version: string, token: string}} blob */
export function saveBlob({ key, version, token }) {
  if (LESSON_NAMES.includes(key)) saveLesson(key, token);
  else saveTable(key, version, token);
  if (key === DRAFT) writeRecord(DRAFT_RECORD, { [DRAFT]: token }, draftRevision);
}

/** @param {string} sceneName @param {string} version @param {string} token */
function saveTable(sceneName, version, token) {
  const text = `${version} ${token} `;
  const bytes = new TextEncoder().encode(text.slice(0, text.length - (text.length % 2)));
  const packed = new TextDecoder("utf-16le").decode(bytes);
  packedTables.set(sceneName, packed);
  writeItem(`${STORAGE_KEY} ${sceneName}`, packed);
}

/** Return the version and the token of the scene's table. @param {string} sceneName */
export function loadTable(sceneName) {
  const packed = packedTables.get(sceneName) ?? readItem(`${STORAGE_KEY} ${sceneName}`) ?? "";
  const pairs = new Uint16Array(packed.length).map((_, index) => packed.charCodeAt(index));
  return new TextDecoder().decode(pairs).split(" ");
}

/** @param {string} name @param {string} token */
function saveLesson(name, token) {
  lessons[name] = token;
  writeItem(LESSONS_KEY, JSON.stringify(lessons));
}

/** Make the shared draft's `record` this tab's draft. @param {Record<string, any>} record */
export function adoptDraft(record) {
  draftRevision = record.revision ?? 0;
  writeItem(`${LESSONS_KEY} revision`, String(draftRevision));
  saveLesson(DRAFT, record[DRAFT]);
}

const sharedDraft = DRAFT in lessons ? null : readRecord(DRAFT_RECORD);
if (sharedDraft) adoptDraft(sharedDraft);
