// Records that outlive a tab, in localStorage: the lesson draft, a live class and its results.
//
// One rule covers several tabs: a tab may write a record only if it wrote the stored revision, or has
// loaded it. So a tab that is out of date can overwrite nothing.

import { TAB_ID } from "./session_storage.js";

/** @typedef {{revision?: number, writer?: string, expiresAt?: number}} Metadata */

/** Records that localStorage refused, because it is full or disabled. @type {Map<string, any>} */
const unsavedRecords = new Map();
const changes = new EventTarget();
const dispatchChange = () => changes.dispatchEvent(new Event("change"));

/**
 * Return the result of `operation`, or null if localStorage throws.
 * @template Result
 * @param {(storage: Storage) => Result} operation
 */
function accessStorage(operation) {
  try {
    return operation(localStorage);
  } catch {
    return null;
  }
}

/** Return the record with its metadata, or null. An expired record is deleted. @param {string} name */
export function readRecord(name) {
  const record = unsavedRecords.get(name) ?? accessStorage((storage) => JSON.parse(storage.getItem(name) ?? "null"));
  if (!(record?.expiresAt < Date.now())) return record;
  deleteRecord(name);
  return null;
}

/** Return the records whose names start with `prefix`. @param {string} prefix */
export function listRecords(prefix) {
  const names = new Set([...(accessStorage(Object.keys) ?? []), ...unsavedRecords.keys()]);
  return [...names].filter((name) => name.startsWith(prefix)).flatMap((name) => readRecord(name) ?? []);
}

/**
 * Return whether this tab is up to date with `record`, and so may replace it.
 * @param {Metadata | null} record
 * @param {number | null} [loadedRevision] The revision that this tab last loaded.
 */
export function canWrite(record, loadedRevision = null) {
  return !record || record.writer === TAB_ID || (record.revision ?? 0) === loadedRevision;
}

/**
 * Store `value` as the record's next revision, unless `canWrite` forbids it.
 * @param {string} name
 * @param {object} value
 * @param {number | null} [loadedRevision]
 */
export function writeRecord(name, value, loadedRevision = null) {
  const stored = readRecord(name);
  if (!canWrite(stored, loadedRevision)) return;
  const record = { ...value, revision: (stored?.revision ?? 0) + 1, writer: TAB_ID };
  unsavedRecords.set(name, record);
  accessStorage((storage) => {
    storage.setItem(name, JSON.stringify(record));
    unsavedRecords.delete(name);
  });
  dispatchChange();
}

/** @param {string} name */
export function deleteRecord(name) {
  unsavedRecords.delete(name);
  accessStorage((storage) => storage.removeItem(name));
  dispatchChange();
}

/**
 * Call `listener` after any tab changes a record.
 * @param {() => void} listener
 * @param {AbortSignal} [signal]
 */
export function subscribeToRecords(listener, signal) {
  changes.addEventListener("change", () => queueMicrotask(listener), { signal });
}

addEventListener("storage", ({ key, storageArea }) => {
  if (storageArea !== accessStorage((storage) => storage)) return;
  unsavedRecords.delete(key ?? "");
  dispatchChange();
});
addEventListener("pageshow", dispatchChange); // A page in the back/forward cache gets no storage events.
