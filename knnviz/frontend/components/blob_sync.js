// Stores the blobs that the server sends, and loads the lesson draft when another tab has changed it.

import { DRAFT, DRAFT_RECORD, adoptDraft, draftRevision, saveBlob } from "../persistence/blob_storage.js";
import { canWrite, readRecord, subscribeToRecords } from "../persistence/durable_store.js";
import { syncClient } from "../sync/sync_client.js";

/** The draft record that was sent to the server and is not acknowledged yet. @type {object | null} */
let loadingRecord = null;

/** Acknowledge `blob` to the server, and store it. @param {{key: string, version: string, token: string}} blob */
function receiveBlob(blob) {
  syncClient.send({ type: "blobStored", key: blob.key, version: blob.version });
  saveBlob(blob);
}

/** Store the frame's blobs, unless another tab's newer draft must be loaded first. */
function syncFrameBlobs() {
  const update = syncClient.frame?.keep;
  if (!update || syncClient.log.some(({ type }) => type === "loadDraft" || type === "blobStored")) return;
  if (loadingRecord) adoptDraft(loadingRecord);
  loadingRecord = null;
  const record = readRecord(DRAFT_RECORD);
  if (canWrite(record, draftRevision)) {
    update.blobs.forEach(receiveBlob);
  } else if (!document.hidden) {
    loadingRecord = record;
    syncClient.send({ type: "loadDraft", token: record[DRAFT] });
  }
}

/** Start receiving blobs, from frames and from `component.send_blob`. */
export function startBlobSync() {
  syncClient.addEventListener("frame", syncFrameBlobs);
  document.addEventListener("visibilitychange", syncFrameBlobs);
  subscribeToRecords(syncFrameBlobs);
  addEventListener("knnviz-blob", (event) => {
    const { name, bytes } = /** @type {CustomEvent} */ (event).detail;
    const [version, ...keyParts] = name.split(" ");
    receiveBlob({ key: keyParts.join(" "), version, token: new TextDecoder().decode(bytes) });
  });
}
