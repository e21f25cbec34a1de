// Synchronizes with Python: sends finished edits as a numbered log, and receives frames.
import { connection } from "../streamlit/connection.js";
import { clickCatchUpButton, isConnected, isScriptIdle } from "../streamlit/dom.js";
import { registerBusyCheck } from "../streamlit/idle.js";
import { decodeFrameImages } from "./images.js";
import { PreviewClient, applyChanges } from "./previews.js";
import { RefinementClient } from "./refinement.js";
import { getRestoreRequest, recordEdit, supersedes, updateSnapshot } from "../persistence/session_snapshot.js";

/** @import {Edit, Frame, LoggedEdit} from "../shared/types.js" */
/** @import {Mount} from "../streamlit/dom.js" */

const RETRY_DELAY_MS = 1500;
const PREEMPT_DELAY_MS = 200; // After this time, a newer edit cancels the frame that is being computed.
const CATCH_UP_RETRY_MS = 50;
const HOVER_DEBOUNCE_MS = 300; // A hover query is logged once the pointer has been still this long.

/** Dispatches "edit" when an edit is sent or previewed, and "frame" when `frame` has changed. */
class SyncClient extends EventTarget {
  /** The confirmed frame, with the latest preview applied. @type {Frame | null} */
  frame = null;
  /** The frame's decoded PNGs, by their base64 text. @type {Map<string, ImageBitmap>} */
  images = new Map();
  /** The edits that no rendered frame includes yet. @type {LoggedEdit[]} */
  log = [];
  /** The latest edit of the gesture in progress. @type {Edit | null} */
  activeEdit = null;

  /** @type {Mount<Frame> | undefined} */
  #mount;
  /** The latest frame from Python. It becomes `#confirmedFrame` once it is rendered. @type {Frame | null} */
  #receivedFrame = null;
  /** @type {Frame | null} */
  #confirmedFrame = null;
  #previews = new PreviewClient(
    () => (this.log.length || this.#pendingRestore || !isConnected() ? null : this.#confirmedFrame),
    () => this.#scheduleRender(),
  );
  #refinement = new RefinementClient(
    () => (this.#pendingRestore || !isConnected() ? null : this.#confirmedFrame),
    // The end of a gesture requests a frame anyway.
    () => this.activeEdit || this.#previews.step || this.send({ type: "redraw" }),
  );
  #renderedResponse = this.#previews.response;
  #renderQueue = Promise.resolve();
  #hoverTimer = 0;
  #sessionId = "";
  #lastNumber = 0;
  #lastSentNumber = 0;
  #lastSendTime = 0;
  /** The unanswered restore request, and the edits to replay if the session is new.
   * @type {{number: string, edits: LoggedEdit[]} | null}
   */
  #pendingRestore = null;
  #lastGestureId = 0;
  #timer = 0;
  #isCatchUpScheduled = false;

  constructor() {
    super();
    registerBusyCheck("unconfirmed edit", () => this.pendingCount || this.#previews.step?.type === "hover");
    registerBusyCheck("unrendered frame", () => this.#receivedFrame !== this.#confirmedFrame);
    registerBusyCheck("coarse picture", () => this.#confirmedFrame?.coarseSize != null && !this.activeEdit && isConnected());
    registerBusyCheck("catch-up", () => this.#isCatchUpScheduled && isConnected());
  }

  createGestureId() {
    return ++this.#lastGestureId;
  }

  /** The logged edits and the preview step that `frame` may not include yet. @returns {Edit[]} */
  get unconfirmedEdits() {
    const logged = this.log.filter((edit) => edit.scene === this.frame?.scene);
    return this.#previews.step ? [...logged, this.#previews.step] : logged;
  }

  /** The number of unconfirmed edits that have no rendered response. */
  get pendingCount() {
    const step = this.#previews.step;
    return this.log.length + Number(step !== null && step.number > this.#renderedResponse.number);
  }

  /** Log and send a finished edit, or a `live` one from a stroke in progress. @param {Edit} edit */
  send(edit) {
    if (!this.frame) return;
    if (edit.live) this.activeEdit = edit;
    this.#logLastStep();
    this.#appendToLog(edit);
    this.#scheduleSend();
    this.dispatchEvent(new Event("edit"));
  }

  /** Preview one step of a drag or a scrub. Only a gesture's last step is logged. @param {Edit} edit */
  previewEdit(edit) {
    if (!this.frame) return;
    clearTimeout(this.#hoverTimer);
    if (edit.gesture !== this.#previews.step?.gesture) this.#logLastStep();
    if (edit.type === "hover") this.#hoverTimer = setTimeout(() => this.endGesture(), HOVER_DEBOUNCE_MS);
    else this.activeEdit = edit;
    this.#previews.request(edit);
    this.#scheduleSend();
    this.dispatchEvent(new Event("edit"));
  }

  /** End the active gesture, and request an exact frame, since its last preview may have been coarse. */
  endGesture() {
    this.activeEdit = null;
    this.send({ type: "end" });
  }

  #logLastStep() {
    clearTimeout(this.#hoverTimer);
    if (this.#previews.step) this.#appendToLog(this.#previews.step);
    this.#previews.step = null;
  }

  /** @param {Edit} edit */
  #appendToLog(edit) {
    const lastEdit = this.log.at(-1);
    if (lastEdit && lastEdit.number > this.#lastSentNumber && supersedes(edit, lastEdit)) this.log.pop();
    const gesture = edit.gesture ?? this.createGestureId();
    const logged = { ...edit, gesture, number: ++this.#lastNumber, scene: this.frame?.scene ?? "" };
    this.log.push(logged);
    recordEdit(logged);
  }

  /** Accept and render the frame in `mount.data`. The first call starts a session restore. @param {Mount<Frame>} mount */
  receiveFrame(mount) {
    this.#mount = mount;
    const frame = mount.data;
    if (!this.#sessionId) {
      this.#sessionId = "none yet";
      this.restoreSession(true);
    }
    // Ignore a new session's default scene while the tab's snapshot is being restored.
    if (this.#pendingRestore && this.#pendingRestore.number !== frame.rejoined) return;
    if (frame.session !== this.#sessionId) this.#resetLog(frame, this.#pendingRestore?.edits ?? []);
    if (this.#pendingRestore) this.#lastSentNumber = 0;
    this.#pendingRestore = null;
    this.#receivedFrame = frame;
    this.#scheduleRender();
  }

  /** Queue a render. Renders are serialized, since decoding a frame's images is asynchronous. */
  #scheduleRender() {
    const render = () => this.#renderLatest();
    this.#renderQueue = this.#renderQueue.then(render, render);
  }

  async #renderLatest() {
    const [confirmed, previews] = [this.#receivedFrame, this.#previews];
    const isNew = confirmed !== this.#confirmedFrame;
    if (!confirmed || (!isNew && previews.response === this.#renderedResponse)) return;
    const isUnconfirmed = (/** @type {LoggedEdit} */ edit) => edit.number > confirmed.acknowledged;
    const isSettled = !previews.step && !this.log.some(isUnconfirmed);
    if (isSettled || confirmed.version !== this.#confirmedFrame?.version) previews.invalidate();
    const response = previews.response;
    const frame = applyChanges(confirmed, response.changes);
    const images = await decodeFrameImages(frame, this.images);
    // Previews of the old frame may have been requested during the decoding.
    if (confirmed.version !== this.#confirmedFrame?.version) previews.invalidate();
    this.images.forEach((image, png) => images.has(png) || image.close());
    if (frame.scene !== this.frame?.scene) this.#lastSentNumber = 0;
    [this.frame, this.images, this.#confirmedFrame, this.#renderedResponse] = [frame, images, confirmed, response];
    if (confirmed.session === this.#sessionId) this.log = this.log.filter(isUnconfirmed);
    this.#scheduleSend();
    previews.sendWhenDue();
    this.dispatchEvent(new Event("frame"));
    if (isNew && !this.log.length) this.#refinement.pollWhileCoarse();
    const missingIds = isNew ? updateSnapshot(confirmed, this.log) : [];
    if (missingIds.length && !this.log.length) this.send({ type: "resendSteps", stepIds: missingIds });
  }

  /** Send the tab's snapshot, from which the server restores a lost session. @param {boolean} isReload */
  restoreSession(isReload) {
    const restore = getRestoreRequest(isReload);
    if (!restore && isReload) return;
    this.#requestRestore({ kept: restore?.copy ?? null }, restore?.edits ?? [], isReload);
  }

  /** Make this session control the class in `record`, at its step. @param {object} record */
  resumeClass(record) {
    this.#requestRestore({ kept: null, resumed: record }, [], true);
  }

  /** @param {{kept: unknown, resumed?: object}} request @param {LoggedEdit[]} edits @param {boolean} isReload */
  #requestRestore(request, edits, isReload) {
    const number = String(Math.random());
    this.#pendingRestore = { number, edits };
    clearTimeout(this.#timer);
    connection.restoreSession({ number, ...request }, () => !this.#pendingRestore, isReload);
  }

  /** Start the log of a new session with `edits`, renumbered. @param {Frame} frame @param {LoggedEdit[]} edits */
  #resetLog(frame, edits) {
    this.#lastNumber = Math.max(this.#lastNumber, frame.acknowledged);
    this.log = edits.map((edit) => ({ ...edit, gesture: -(edit.gesture ?? 0), number: ++this.#lastNumber }));
    this.#sessionId = frame.session;
  }

  /** Keep one batch of edits in flight. Once the log is empty and no gesture is active, schedule the panels' update. */
  #scheduleSend() {
    if (this.#pendingRestore) return;
    const inFlightEdit = this.log.findLast(({ number }) => number <= this.#lastSentNumber);
    const newestEdit = this.log.at(-1);
    // A stroke's edits never preempt each other, or a slow scene would render none of them.
    if (inFlightEdit && (inFlightEdit === newestEdit || (inFlightEdit.live && newestEdit?.live))) return;
    clearTimeout(this.#timer);
    this.#isCatchUpScheduled = false;
    if (inFlightEdit) {
      this.#timer = setTimeout(() => this.#sendLog(), this.#lastSendTime + PREEMPT_DELAY_MS - performance.now());
    } else if (newestEdit) {
      this.#sendLog();
    } else if (this.frame?.stale && !this.activeEdit && !this.#previews.step) {
      this.#isCatchUpScheduled = true;
      this.#timer = setTimeout(() => this.#requestCatchUp(), this.frame.settleMs);
    }
  }

  /** Request a rerun of the outdated panels, and retry until Streamlit's button is enabled. */
  #requestCatchUp() {
    this.#isCatchUpScheduled = !clickCatchUpButton();
    if (this.#isCatchUpScheduled) this.#timer = setTimeout(() => this.#requestCatchUp(), CATCH_UP_RETRY_MS);
  }

  #sendLog(retryDelayMs = RETRY_DELAY_MS) {
    [this.#lastSentNumber, this.#lastSendTime] = [this.#lastNumber, performance.now()];
    const log = { session: this.#sessionId, edits: this.log, sentAt: this.#lastSendTime };
    if (isConnected()) this.#mount?.setStateValue("log", log);
    this.#scheduleRetry(retryDelayMs);
  }

  /** Resend the log after `delayMs`, with exponential backoff, unless a script run is in progress.
   * Streamlit drops a fragment's message during a page change.
   * @param {number} delayMs
   */
  #scheduleRetry(delayMs) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => (isScriptIdle() ? this.#sendLog(2 * delayMs) : this.#scheduleRetry(delayMs)), delayMs);
  }
}

export const syncClient = new SyncClient();
