// Reports whether the page has pending work, so that a test can wait for exactly as long as it must.
// A module with asynchronous work of its own registers a check for it.

const POLL_MS = 10;
const RUN_START_TIMEOUT_MS = 3000; // Streamlit ignores a request for a fragment that no longer exists.
const MERGED_RUN_TIMEOUT_MS = 250; // Overlapping requests may be merged into one run.
const IDLE_FRAME_COUNT = 2; // React's effects and the resize and intersection observers take a frame each.

// Protobuf field numbers of Streamlit's BackMsg and ForwardMsg, and one ScriptFinishedStatus.
const RERUN_SCRIPT = 11;
const METADATA = 2;
const NEW_SESSION = 4;
const SCRIPT_FINISHED = 6;
const FINISHED_EARLY_FOR_RERUN = 2;

/** @type {Map<string, () => unknown>} */
const busyChecks = new Map();
/** Until this time, a requested run is expected to start. */
let runStartDeadline = 0;
let hasOverlappingRequests = false;
/** Unlike Streamlit's script state, this stays true between a run and the rerun that it asks for. */
let isRunning = false;

/** Report `name` as pending work while `isBusy()` is truthy.
 * @param {string} name
 * @param {() => unknown} isBusy
 */
export function registerBusyCheck(name, isBusy) {
  busyChecks.set(name, isBusy);
}

/** Return the names of the checks that report pending work. */
export function getPendingWork() {
  return [...busyChecks].filter(([, isBusy]) => isBusy()).map(([name]) => name);
}

/** Resolve once no work has been pending for `IDLE_FRAME_COUNT` consecutive animation frames. */
export async function waitUntilIdle() {
  for (let frameCount = 0; frameCount < IDLE_FRAME_COUNT; ) {
    const wasIdle = !getPendingWork().length;
    if (wasIdle) await new Promise(requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve, wasIdle ? 0 : POLL_MS));
    frameCount = wasIdle && !getPendingWork().length ? frameCount + 1 : 0;
  }
}

/** Record that `message` is being sent to Streamlit on `socket`.
 * @param {WebSocket} socket
 * @param {unknown} message
 */
export function trackRequest(socket, message) {
  if (!(message instanceof Uint8Array) || message[0] >> 3 !== RERUN_SCRIPT) return;
  socket.addEventListener("message", trackResponse);
  socket.addEventListener("close", resetRunState);
  hasOverlappingRequests = isRunExpected();
  runStartDeadline = performance.now() + RUN_START_TIMEOUT_MS;
}

/** @param {MessageEvent<ArrayBuffer>} event */
function trackResponse({ data }) {
  const { fieldNumber, firstByte } = readPayloadHeader(new Uint8Array(data));
  if (fieldNumber === NEW_SESSION) {
    runStartDeadline = hasOverlappingRequests ? performance.now() + MERGED_RUN_TIMEOUT_MS : 0;
    [isRunning, hasOverlappingRequests] = [true, false];
  } else if (fieldNumber === SCRIPT_FINISHED) {
    isRunning = firstByte === FINISHED_EARLY_FOR_RERUN;
  }
}

/** Return the number and the first byte of a ForwardMsg's first field after its hash and metadata.
 * @param {Uint8Array} bytes
 */
function readPayloadHeader(bytes) {
  let offset = 0;
  while (offset < bytes.length && bytes[offset] >> 3 <= METADATA) {
    let [length, shift] = [0, 0];
    do length |= (bytes[++offset] & 0x7f) << (7 * shift++);
    while (bytes[offset] & 0x80);
    offset += 1 + length;
  }
  return { fieldNumber: bytes[offset] >> 3, firstByte: bytes[offset + 1] };
}

function resetRunState() {
  [isRunning, runStartDeadline] = [false, 0];
}

function isRunExpected() {
  return performance.now() < runStartDeadline;
}

registerBusyCheck("unanswered request", isRunExpected);
registerBusyCheck("script run", () => isRunning || !document.querySelector("[data-test-script-state=notRunning]"));
registerBusyCheck("loading element", () => document.querySelector("[data-testid=stSkeleton]"));
registerBusyCheck("session restore", () => document.documentElement.dataset.rejoining);
