// Restores the session after a lost connection, before any other message reaches the server.
//
// The server may have discarded the session, so the first message carries the tab's snapshot.
// Streamlit's own messages are queued meanwhile, as are those that it sent on the closed socket.

import { appRoot, isConnected, isScriptIdle } from "./dom.js";
import { uploadRequestedFile, findRequestedFile } from "./uploads.js";
import { trackRequest } from "./idle.js";

const POLL_MS = 20;
const REPLY_TIMEOUT_MS = 3000; // Streamlit ignores a message for a fragment that no longer exists.
const RUN_START_TIMEOUT_MS = 300; // For the page to show that a run has begun.
const RUN_TIMEOUT_MS = 60_000;

/** @typedef {Parameters<WebSocket["send"]>[0]} Message */

const nativeSend = WebSocket.prototype.send;

const isChangingPage = () => !document.querySelector(".st-key-frames");

/** @param {() => unknown} predicate */
async function waitUntil(predicate, timeoutMs = Infinity) {
  const startTime = performance.now();
  while (!predicate() && performance.now() - startTime < timeoutMs) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** Return a value that changes once a script run has rendered its widgets. */
const getRunStamp = () => /** @type {HTMLInputElement | null} */ (document.querySelector(".st-key-stamp input"))?.value;

/** Wait until the run after `stamp` has ended, or has only its slow panels left.
 * @param {string | undefined} stamp
 */
async function waitForWidgets(stamp) {
  await waitUntil(() => !isScriptIdle() || getRunStamp() !== stamp, RUN_START_TIMEOUT_MS);
  await waitUntil(() => isScriptIdle() || getRunStamp() !== stamp, RUN_TIMEOUT_MS);
}

/** Send `request` as the state of the only component outside every fragment, which reruns the whole page.
 * @param {unknown} request
 */
function setRestoreRequest(request) {
  Reflect.get(window, "knnvizScripts").setStateValue("rejoin", request);
}

class Connection {
  /** @type {WebSocket | undefined} */
  #socket;
  /** The messages sent since the server's last message. @type {Message[]} */
  #unacknowledged = [];
  /** The messages that wait for the restore, or null if sending is not blocked. @type {Message[] | null} */
  #queue = null;
  #bypassesQueueOnce = false;
  #attemptId = 0;
  /** @type {HTMLElement | null} */
  #focusedElement = null;

  /** Intercept Streamlit's WebSocket, and call `onReconnect` after each reconnection. @param {() => void} onReconnect */
  install(onReconnect) {
    const connection = this;
    WebSocket.prototype.send = function (/** @type {Message} */ message) {
      if (this.url.includes("/_stcore/stream")) connection.#interceptSend(this, message);
      else nativeSend.call(this, message);
    };
    addEventListener("focusin", ({ target }) => {
      if (isConnected()) this.#focusedElement = /** @type {HTMLElement} */ (target);
    });
    addEventListener("focusout", () => {
      if (isConnected() && !this.#focusedElement?.matches(":disabled")) this.#focusedElement = null;
    });
    new MutationObserver(() => (isConnected() ? this.#handleReconnect(onReconnect) : this.#handleDisconnect())).observe(appRoot, {
      attributeFilter: ["data-test-connection-state"],
    });
  }

  /**
   * Send `request` ahead of all other messages, upload any file that the server lost, and then send the queue.
   * @param {{number: string, kept: unknown}} request
   * @param {() => boolean} isAnswered
   * @param {boolean} isReload If true, no widget has an unsent value.
   */
  async restoreSession(request, isAnswered, isReload) {
    const [attemptId, queue] = [++this.#attemptId, (this.#queue ??= [])];
    const isSuperseded = () => attemptId !== this.#attemptId;
    document.documentElement.dataset.rejoining = "yes";
    if (!isReload && !queue.length) {
      // A field can change while disconnected. This request triggers a message that carries its value.
      setRestoreRequest({ wake: Date.now() });
      await waitUntil(() => queue.length || isSuperseded());
    }
    if (isSuperseded()) return;
    let stamp = getRunStamp();
    this.#bypassesQueueOnce = true;
    setRestoreRequest(request);
    // During a page change, Streamlit renders nothing from this page's run, not even a frame.
    await waitUntil(() => isAnswered() || isSuperseded() || isChangingPage());
    if (isAnswered()) await waitForWidgets(stamp);
    if (isSuperseded()) return;
    if (findRequestedFile()) {
      this.#queue = null;
      uploadRequestedFile();
      await waitUntil(() => isSuperseded() || (!findRequestedFile() && isScriptIdle()), RUN_TIMEOUT_MS);
      if (isSuperseded()) return;
      this.#queue = queue;
    }
    // Send serially, since Streamlit interrupts a run for the next message.
    while (queue.length && this.#socket && !isSuperseded()) {
      stamp = getRunStamp();
      this.#send(this.#socket, /** @type {Message} */ (queue.shift()));
      await waitUntil(() => !this.#unacknowledged.length, REPLY_TIMEOUT_MS);
      await waitForWidgets(stamp);
    }
    if (isSuperseded()) return;
    this.#queue = null;
    if (!isAnswered()) setRestoreRequest({ ...request, again: true });
    await waitUntil(() => isAnswered() || isSuperseded());
    if (isSuperseded()) return;
    delete document.documentElement.dataset.rejoining;
    setRestoreRequest({ done: request.number }); // Otherwise every later message would carry the snapshot.
  }

  /** @param {() => void} onReconnect */
  #handleReconnect(onReconnect) {
    this.#focusedElement?.focus({ preventScroll: true });
    onReconnect();
  }

  #handleDisconnect() {
    // Streamlit disables its fields on disconnection. A focusout event makes the focused one commit its value.
    if (this.#focusedElement?.matches(":is(input, textarea):disabled")) {
      this.#focusedElement.dispatchEvent(new FocusEvent("focusout", { bubbles: true }));
    }
    this.#attemptId++;
    this.#queue = [...this.#unacknowledged, ...(this.#queue ?? [])];
    this.#unacknowledged = [];
    this.#bypassesQueueOnce = false;
  }

  /** @param {WebSocket} socket @param {Message} message */
  #interceptSend(socket, message) {
    if (socket !== this.#socket) socket.addEventListener("message", () => (this.#unacknowledged = []));
    this.#socket = socket;
    // Streamlit reuses its message buffer.
    const copy = message instanceof Uint8Array ? message.slice() : message;
    if (this.#bypassesQueueOnce) nativeSend.call(socket, copy);
    else if (!this.#queue) this.#send(socket, copy);
    else if (isConnected()) this.#queue.push(copy); // Drops Streamlit's own rerun on reconnection.
    this.#bypassesQueueOnce = false;
  }

  /** @param {WebSocket} socket @param {Message} message */
  #send(socket, message) {
    this.#unacknowledged.push(message);
    trackRequest(socket, message);
    nativeSend.call(socket, message);
  }
}

export const connection = new Connection();
