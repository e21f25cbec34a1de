// Caches uploaded files and pasted cells, and uploads them again when a new session needs them.

import { STORAGE_KEY, readItem, writeItem } from "../persistence/session_storage.js";

const MAX_CACHED_FILE_COUNT = 16;
const MAX_UPLOAD_BYTES = 10 * 2 ** 20; // As in data/limits.py.
const PASTES_KEY = `${STORAGE_KEY} pastes`;
const MAX_STORED_PASTE_LENGTH = 250_000; // Total characters. The scenes share the storage quota.
const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/** By `Loading.file`. A File is only a handle, and takes no memory. @type {Map<string, File>} */
const uploads = new Map();
/** @type {WeakSet<Element>} */
const handledRequests = new WeakSet();

/** Cache `file` under its size and CRC-32. @param {File} file @param {Uint8Array} bytes */
function cacheFile(file, bytes) {
  let crc = -1;
  for (let index = 0; index < bytes.length; index++) crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ bytes[index]) & 0xff];
  const fileId = `${bytes.length}-${~crc >>> 0}`;
  uploads.delete(fileId);
  uploads.set(fileId, file);
  for (const key of [...uploads.keys()].slice(0, -MAX_CACHED_FILE_COUNT)) uploads.delete(key);
}

/** @param {FileList | null | undefined} files */
async function cacheUploads(files) {
  for (const file of [...(files ?? [])].filter(({ size }) => size <= MAX_UPLOAD_BYTES)) {
    // A directory can be dropped, but not read.
    const buffer = await file.arrayBuffer().catch(() => null);
    if (buffer) cacheFile(file, new Uint8Array(buffer));
  }
}

/** @param {string} text */
function cachePaste(text) {
  cacheFile(new File([text], "Pasted cells"), new TextEncoder().encode(text));
}

/** @returns {string[]} The pasted texts that outlive a reload, oldest first. */
function readStoredPastes() {
  return JSON.parse(readItem(PASTES_KEY) ?? "[]");
}

/** Cache and store the paste field's text, if that field is the target of `event`. @param {Event} event */
function storePaste({ target }) {
  if (!(target instanceof HTMLTextAreaElement && target.value && target.closest(".st-key-pasted"))) return;
  const text = target.value;
  cachePaste(text);
  if (text.length > MAX_STORED_PASTE_LENGTH) return;
  const pastes = [...readStoredPastes().filter((stored) => stored !== text), text].slice(-MAX_CACHED_FILE_COUNT);
  while (pastes.join("").length > MAX_STORED_PASTE_LENGTH) pastes.shift();
  writeItem(PASTES_KEY, JSON.stringify(pastes));
}

/** Return the loading dialog's request element and the file that it names, or null if that is not cached. */
export function findRequestedFile() {
  const request = document.querySelector("[data-wanted-file]");
  const file = uploads.get(request?.getAttribute("data-wanted-file") ?? "");
  return request && file ? { request, file } : null;
}

/** Put the requested file in the dialog's uploader, once per request. */
export function uploadRequestedFile() {
  const match = uploads.size ? findRequestedFile() : null;
  const field = match && document.querySelector("[role=dialog] input[type=file]:enabled");
  if (!match || !(field instanceof HTMLInputElement) || handledRequests.has(match.request)) return;
  handledRequests.add(match.request);
  const transfer = new DataTransfer();
  transfer.items.add(match.file);
  field.files = transfer.files;
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Cache each upload and paste, and respond to the loading dialog's requests for them. */
export function watchUploads() {
  readStoredPastes().forEach(cachePaste);
  addEventListener("change", (event) => cacheUploads(/** @type {HTMLInputElement} */ (event.target).files), true);
  addEventListener("drop", (event) => cacheUploads(event.dataTransfer?.files), true);
  // Streamlit sends a text area on blur, and on Ctrl+Enter or Cmd+Enter.
  addEventListener("focusout", storePaste, true);
  addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && storePaste(event), true);
  // During a session restore, connection.js starts the upload.
  const resend = () => document.documentElement.dataset.rejoining || uploadRequestedFile();
  new MutationObserver(resend).observe(document.body, { subtree: true, childList: true });
}
