// HTTP requests to the class routes, from a phone or the teacher's page.
import { resolveUrl } from "./urls.js";

const POLL_TIMEOUT_MS = 26_000; // Slightly above the server's long-poll timeout.
const RETRY_DELAY_MS = 1000;

/**
 * POST `message` as JSON to the class route `route`. `status` is 0 after a network error, a timeout or an abort.
 * For an HTTP error, `body` is the error message.
 * @param {string} route
 * @param {unknown} message
 * @param {AbortController} [controller]
 * @returns {Promise<{status: number, body: any}>}
 */
export async function postClassRequest(route, message, controller = new AbortController(), timeoutMs = POLL_TIMEOUT_MS) {
  const timer = setTimeout(() => controller.abort(), timeoutMs);
  try {
    const options = { method: "POST", body: JSON.stringify(message), signal: controller.signal };
    const response = await fetch(resolveUrl(`knnviz/class/${route}`), options);
    if (response.status === 204) return { status: 204, body: null };
    // A proxy's error page is not JSON, so it is treated as a network error.
    const body = await response.json();
    return { status: response.status, body: response.ok ? body : body.error };
  } catch {
    return { status: 0, body: "" };
  } finally {
    clearTimeout(timer);
  }
}

/** @param {number} durationMs */
export const sleep = (durationMs) => new Promise((resolve) => setTimeout(resolve, durationMs));

/** Wait before a retry, with random jitter so that a whole class does not retry at once. */
export const sleepWithJitter = () => sleep(RETRY_DELAY_MS * (1 + Math.random()));
