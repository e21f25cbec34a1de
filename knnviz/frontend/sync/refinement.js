// While the board's picture is coarse, polls the server, which refines it for as long as it is polled.
import { resolveUrl } from "../shared/urls.js";

/** @import {Frame} from "../shared/types.js" */

const REFINEMENT_URL = resolveUrl("knnviz/refine");
const RETRY_DELAY_MS = 1000;
const TIMEOUT_MS = 10_000;

export class RefinementClient {
  #getFrame;
  #onRefined;
  #isPolling = false;

  /**
   * @param {() => Frame | null} getFrame Returns the confirmed frame, or null while there is none to refine.
   * @param {() => void} onRefined
   */
  constructor(getFrame, onRefined) {
    this.#getFrame = getFrame;
    this.#onRefined = onRefined;
  }

  /** Poll until the picture is exact, unless a poll is in progress. */
  async pollWhileCoarse() {
    if (this.#isPolling) return;
    this.#isPolling = true;
    for (let frame; (frame = this.#getFrame()) && frame.coarseSize !== null; ) {
      if (await fetchIsRefined(frame.session)) {
        this.#onRefined();
        break;
      }
    }
    this.#isPolling = false;
  }
}

/** Return whether a finer picture is ready. After a failure, wait and return false. @param {string} session */
async function fetchIsRefined(session) {
  try {
    const body = JSON.stringify({ session });
    const response = await fetch(REFINEMENT_URL, { method: "POST", body, signal: AbortSignal.timeout(TIMEOUT_MS) });
    return (await response.json()) === true;
  } catch {
    await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS));
    return false;
  }
}
