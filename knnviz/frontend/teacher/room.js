// The teacher's view of a live class: its code, response counts and QR code. It also stores the results.
import { sleepWithJitter, postClassRequest, sleep } from "../shared/requests.js";
import { resolveUrl } from "../shared/urls.js";
import { archiveClass, getControlledClass, registerClass, saveResults } from "../persistence/class_record.js";
import { subscribeToRecords } from "../persistence/durable_store.js";
import { createElement, setText } from "../shared/elements.js";
import { syncClient } from "../sync/sync_client.js";

/** @import {Counts, Invitation} from "../shared/types.js" */

const POLL_DELAY_MS = 200;
const IMPORT_INTERVAL_MS = 400;

const invitationCard = createElement("div", { class: "knn-invitation", role: "region", "aria-label": "How to join", hidden: "" });
let classKey = "";
/** @type {Counts | null} */
let counts = null;
/** @type {Invitation | null} */
let invitation = null;
let pollController = new AbortController();
let importTimer = 0;

/** Long-poll and store the class's counts, until it ends or `classKey` changes. @param {string} polledKey */
async function pollCounts(polledKey) {
  for (let version = ""; polledKey === classKey; ) {
    pollController = new AbortController();
    const { status, body } = await postClassRequest("watch", { key: classKey, version, root: resolveUrl("") }, pollController);
    if (polledKey !== classKey) return;
    if (status === 200 && body.csv !== null) return archiveClass(classKey, body.csv);
    if (status === 200) {
      const isNew = !invitation && !body.joined;
      [counts, invitation, version] = [body, body.invitation ?? invitation, body.version];
      saveResults(invitation?.code ?? "", body.parts);
      renderInvitation();
      if (isNew) invitationCard.hidden = false;
    }
    await (status === 200 || status === 204 ? sleep(POLL_DELAY_MS) : sleepWithJitter());
  }
}

/** Ask Python to add the students' points that this tab has stored, unless an edit is in progress. */
function importStudentPoints() {
  const drawing = syncClient.frame?.drawing;
  if (!counts || !drawing || counts.drawing !== drawing.id || syncClient.activeEdit || syncClient.log.length) return;
  if (counts.points > drawing.gathered) syncClient.send({ type: "gather", roundId: drawing.id, pointCount: counts.points });
}

function renderInvitation() {
  if (!counts || !invitation) return;
  if (!invitationCard.firstChild) {
    const { qr, warning, link: alt } = invitation;
    const instructions = createElement("p", {}, "Scan, or open ", createElement("b", {}, invitation.address), " and type");
    invitationCard.append(createElement("img", { src: qr, alt: `A QR code for ${alt}` }));
    invitationCard.append(warning ? createElement("p", { class: "warning" }, warning) : instructions);
    invitationCard.append(createElement("p", {}, createElement("strong", {}, invitation.code), createElement("span")));
  }
  setText(/** @type {Element} */ (invitationCard.querySelector("span")), `${counts.joined} joined`);
  document.querySelectorAll("knn-room").forEach((bar) => bar instanceof RoomBarElement && bar.render());
}

export class RoomBarElement extends HTMLElement {
  #code = createElement("b");
  #counts = createElement("span", { role: "status" });

  connectedCallback() {
    const button = createElement("button", { type: "button", title: "Show the QR code" }, "Join: ", this.#code);
    button.onclick = () => (invitationCard.hidden = !invitationCard.hidden);
    this.replaceChildren(button, this.#counts);
    this.render();
  }

  render() {
    if (!counts || !invitation) return;
    const { joined, answered, isAsking, drawing } = counts;
    setText(this.#code, invitation.code);
    setText(this.#counts, isAsking ? `${answered} of ${joined} ${drawing ? "have drawn" : "answered"}` : `${joined} joined`);
    Object.assign(this.dataset, { testid: "room", joinPath: invitation.path, joined, answered });
  }
}

/** Hide the QR code on any key or click. A key other than Tab has no further effect.
 * @param {Event} event
 */
function dismissInvitation(event) {
  const pressesButton = !(event instanceof KeyboardEvent) || event.key === "Enter";
  const isOnButton = /** @type {Element} */ (event.target).closest("knn-room button");
  if (invitationCard.hidden || (isOnButton && pressesButton)) return; // The button's own handler hides it.
  invitationCard.hidden = true;
  if (isOnButton && /** @type {KeyboardEvent} */ (event).key === " ") event.preventDefault();
  if (event instanceof KeyboardEvent && event.key !== "Tab") event.stopImmediatePropagation();
}

/** Start or stop polling when the frame's class key changes. */
function syncClassKey() {
  const frameKey = syncClient.frame?.classKey ?? "";
  if (frameKey === classKey) return;
  [classKey, counts, invitation, invitationCard.hidden] = [frameKey, null, null, true];
  invitationCard.replaceChildren();
  document.documentElement.classList.toggle("knn-in-class", Boolean(classKey));
  pollController.abort();
  clearInterval(importTimer);
  if (!classKey) return;
  registerClass(classKey);
  releaseLostClass();
  document.body.append(invitationCard);
  importTimer = setInterval(importStudentPoints, IMPORT_INTERVAL_MS);
  pollCounts(classKey);
}

/** Tell Python that this tab no longer controls its class, if that has ended or another tab has resumed it. */
function releaseLostClass() {
  const isReported = syncClient.log.some(({ type }) => type === "releaseClass");
  if (classKey && getControlledClass()?.key !== classKey && !isReported) syncClient.send({ type: "releaseClass", classKey });
}

export function watchClass() {
  syncClient.addEventListener("frame", syncClassKey);
  subscribeToRecords(releaseLostClass);
  addEventListener("keydown", dismissInvitation, true);
  addEventListener("pointerdown", dismissInvitation, true);
}
