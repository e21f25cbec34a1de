// The banner that offers to resume a class in this tab, and the CSV download of a class that has ended.

import { RESULTS_RECORD, findResumableClass, pingController, takeControl } from "../persistence/class_record.js";
import { readRecord, subscribeToRecords } from "../persistence/durable_store.js";
import { createElement, setText } from "../shared/elements.js";
import { downloadFile } from "../shared/downloads.js";
import { findEnclosingDialog } from "../streamlit/dom.js";
import { syncClient } from "../sync/sync_client.js";

const message = createElement("span", { role: "status" });
const resumeButton = createElement("button", { type: "button", class: "primary" }, "Resume the class");
const dismissButton = createElement("button", { type: "button" }, "Not now");
const banner = createElement("aside", { class: "knn-resume", "aria-label": "A live class", hidden: "" });
banner.append(message, resumeButton, dismissButton);
let isDismissed = false;
let classKey = "";

async function renderBanner() {
  const record = syncClient.frame && !classKey && !isDismissed ? findResumableClass() : undefined;
  banner.hidden = !record;
  if (!record) return;
  const unattendedText = `Class ${record.code} is still open.`;
  if (!message.textContent.includes(record.code)) setText(message, unattendedText);
  setText(message, (await pingController(record.code)) ? `Another tab controls class ${record.code}.` : unattendedText);
}

function resumeClass() {
  const record = findResumableClass();
  if (!record) return;
  takeControl(record);
  syncClient.resumeClass(record);
}

export function installResumeBanner() {
  document.body.append(banner);
  resumeButton.onclick = resumeClass;
  dismissButton.onclick = () => {
    isDismissed = banner.hidden = true;
  };
  subscribeToRecords(renderBanner);
  let isFirstFrame = true;
  syncClient.addEventListener("frame", () => {
    if (!isFirstFrame && classKey === syncClient.frame?.classKey) return;
    [classKey, isFirstFrame, isDismissed] = [syncClient.frame?.classKey ?? "", false, false];
    renderBanner();
  });
}

/** The button that downloads the last class's counts. It is empty while there are none. */
export class ClassResultsElement extends HTMLElement {
  #listeners = new AbortController();

  connectedCallback() {
    const button = createElement("button", { type: "button" }, findEnclosingDialog(this) ? "The counts, as CSV" : "Last class, as CSV");
    button.onclick = () => downloadFile("class.csv", new TextEncoder().encode(readRecord(RESULTS_RECORD)?.csv));
    const render = () => (readRecord(RESULTS_RECORD) ? this.firstChild || this.append(button) : button.remove());
    this.#listeners = new AbortController();
    subscribeToRecords(render, this.#listeners.signal);
    render();
  }

  disconnectedCallback() {
    this.#listeners.abort();
    this.replaceChildren();
  }
}
