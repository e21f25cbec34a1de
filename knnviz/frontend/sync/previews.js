// Requests previews of the intermediate steps of a drag or a scrub. Requests overlap, and the newest response wins.
import { resolveUrl } from "../shared/urls.js";

/** @import {Change, Edit, Frame, Preview} from "../shared/types.js" */

const PREVIEW_URL = resolveUrl("knnviz/preview");
const MAX_IN_FLIGHT_COUNT = 6; // A browser's connection limit per host under HTTP/1.1.
const MIN_INTERVAL_MS = 25;
const RETRY_DELAY_MS = 1000;
const TIMEOUT_MS = 10_000;
const NO_RESPONSE = { number: 0, changes: /** @type {Change[]} */ ([]) };

export class PreviewClient {
  /** The latest step, until it is appended to the edit log. @type {Edit & {number: number} | null} */
  step = null;
  /** The latest response: its step's number, and its changes to the confirmed frame. */
  response = NO_RESPONSE;

  #getBaseFrame;
  #onResponse;
  #lastNumber = Date.now(); // Exceeds the numbers of any earlier page load.
  #lastSentNumber = 0;
  #lastInvalidNumber = 0; // Responses up to this number are discarded.
  #inFlightCount = 0;
  #lastSendTime = -Infinity;
  #retryDelayMs = 0;
  #roundTripMs = 0;
  #timer = 0;

  /**
   * @param {() => Frame | null} getBaseFrame Returns the confirmed frame, or null while edits are unconfirmed.
   * @param {() => void} onResponse
   */
  constructor(getBaseFrame, onResponse) {
    this.#getBaseFrame = getBaseFrame;
    this.#onResponse = onResponse;
  }

  /** Make `edit` the latest step, replacing any unsent one. @param {Edit} edit */
  request(edit) {
    this.step = { ...edit, number: ++this.#lastNumber };
    this.sendWhenDue();
  }

  /** Discard all responses to earlier requests, which do not apply to a new confirmed frame. */
  invalidate() {
    this.#lastInvalidNumber = this.#lastNumber;
    this.response = NO_RESPONSE;
    if (this.step) this.step = { ...this.step, number: ++this.#lastNumber };
  }

  /** Send the latest step once the rate limit allows. Requests are spaced evenly over a round trip. */
  sendWhenDue() {
    clearTimeout(this.#timer);
    const [step, frame] = [this.step, this.#getBaseFrame()];
    if (!step || !frame || step.number <= this.#lastSentNumber || this.#inFlightCount >= MAX_IN_FLIGHT_COUNT) return;
    const intervalMs = Math.max(MIN_INTERVAL_MS, this.#retryDelayMs, this.#roundTripMs / MAX_IN_FLIGHT_COUNT);
    const delayMs = this.#lastSendTime + intervalMs - performance.now();
    if (delayMs > 0) this.#timer = setTimeout(() => this.sendWhenDue(), Math.ceil(delayMs));
    else this.#send(step, frame);
  }

  /** @param {Edit & {number: number}} step @param {Frame} frame */
  async #send(step, { session, version, scene }) {
    const startTime = performance.now();
    [this.#lastSentNumber, this.#lastSendTime] = [step.number, startTime];
    this.#inFlightCount++;
    const preview = await fetchPreview({ session, version, edit: { ...step, scene } });
    this.#inFlightCount--;
    this.#retryDelayMs = preview ? 0 : RETRY_DELAY_MS;
    const changes = preview?.changes;
    if (changes) {
      // The estimate drops at once for a faster response, and rises as a moving average for a slower one.
      const elapsedMs = performance.now() - startTime;
      this.#roundTripMs = Math.min(elapsedMs, 0.8 * (this.#roundTripMs || elapsedMs) + 0.2 * elapsedMs);
    }
    if (changes && step.number > Math.max(this.response.number, this.#lastInvalidNumber)) {
      this.response = { number: step.number, changes };
      this.#onResponse();
    } else if (!changes && step === this.step) {
      this.#retryDelayMs = RETRY_DELAY_MS;
      this.request(step);
    }
    this.sendWhenDue();
  }
}

/** POST `request`, and return null on failure. The gesture is still applied when it ends.
 * @param {object} request
 * @returns {Promise<Preview | null>}
 */
async function fetchPreview(request) {
  try {
    const body = JSON.stringify(request);
    const response = await fetch(PREVIEW_URL, { method: "POST", body, signal: AbortSignal.timeout(TIMEOUT_MS) });
    return await response.json();
  } catch {
    return null;
  }
}

/** Return a copy of `frame` with `changes` applied. Unchanged subtrees are shared.
 * @param {Frame} frame
 * @param {Change[]} changes
 * @returns {Frame}
 */
export function applyChanges(frame, changes) {
  return changes.reduce((result, [path, value]) => replaceAtPath(result, path, value), frame);
}

/** Return a copy of `parent` with `value` at `path`.
 * @param {any} parent @param {(string | number)[]} path @param {unknown} value
 */
function replaceAtPath(parent, [key, ...rest], value) {
  const copy = Array.isArray(parent) ? [...parent] : { ...parent };
  copy[key] = rest.length ? replaceAtPath(parent[key], rest, value) : value;
  return copy;
}
