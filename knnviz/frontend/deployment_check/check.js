// "Check this deployment": tries each kind of request that a proxy might block, and shows the results.
import { resolveUrl } from "../shared/urls.js";
import { createElement } from "../shared/elements.js";

const CLOUD_PREFIX = "/~/+/";
const MAX_LINK_LENGTH = Number(document.body.dataset.maxLinkLength);
const POLL_SECONDS = Number(document.body.dataset.pollSeconds);
const TIMEOUT_SECONDS = POLL_SECONDS + 6;

/** Pad `url` to the length of the longest link that the app makes. @param {string} url */
const padLink = (url) => url.padEnd(MAX_LINK_LENGTH, "x");
const testLink = padLink(resolveUrl("check-link#s=").replace(CLOUD_PREFIX, "/"));

/** Throw unless the response has `expectedStatus` and contains `expectedText`, which only the app sends.
 * @param {string} url
 * @param {RequestInit} options
 * @param {number} expectedStatus
 * @param {string} expectedText
 */
async function expectResponse(url, options, expectedStatus, expectedText) {
  const signal = AbortSignal.timeout(1000 * TIMEOUT_SECONDS);
  const response = await fetch(url, { ...options, signal, cache: "no-store", redirect: "manual" }).catch(() => {
    throw new Error(signal.aborted ? `No response came in ${TIMEOUT_SECONDS} s.` : "The connection failed.");
  });
  if (response.type === "opaqueredirect") throw new Error("The request was redirected, probably to a login page.");
  if (response.status !== expectedStatus) throw new Error(`The response had HTTP status ${response.status}.`);
  if (!(await response.text()).includes(expectedText)) throw new Error("The response did not come from the app.");
}

/** Expect the preview route's own 403, which shows that the body arrived: this page has no session. */
function checkPreviewRoute() {
  const body = JSON.stringify({ session: "", version: 0, edit: { type: "query", number: 0, scene: "" } });
  return expectResponse(resolveUrl("knnviz/preview"), { method: "POST", body }, 403, "no such session");
}

function checkJoinPage() {
  return expectResponse(resolveUrl("join"), { credentials: "omit" }, 200, "frontend/student/phone.js");
}

function checkLongPoll() {
  return expectResponse(resolveUrl("knnviz/class/check"), { method: "POST", credentials: "omit" }, 200, "heldSeconds");
}

function checkLongQueryString() {
  return expectResponse(padLink(resolveUrl("check?s=")), {}, 200, "data-max-link-length");
}

async function checkLinkFragment() {
  const linkWindow = location.pathname.startsWith(CLOUD_PREFIX) && frameElement ? parent : window;
  const [received, expected] = [linkWindow.location.hash, new URL(testLink).hash];
  if (received !== expected) throw new Error(`${received.length} of the fragment's ${expected.length} characters arrived.`);
}

/** Add a section to the page, and return its status line.
 * @param {string} title
 * @param {(Node | string)[]} status
 */
function addSection(title, ...status) {
  const statusLine = createElement("p", { role: "status" }, ...status);
  document.querySelector("main")?.append(createElement("section", { "aria-label": title }, createElement("h2", {}, title), statusLine));
  return statusLine;
}

/** Run `check` and show its result, with `consequence` if it fails.
 * @param {string} title
 * @param {() => Promise<void>} check
 * @param {string} consequence
 */
async function runCheck(title, check, consequence) {
  const statusLine = addSection(title, "Checking…");
  try {
    await check();
    statusLine.dataset.result = "passed";
    statusLine.replaceChildren(createElement("b", {}, "Works."));
  } catch (error) {
    statusLine.dataset.result = "failed";
    statusLine.replaceChildren(createElement("b", {}, "Fails."), ` ${/** @type {Error} */ (error).message} ${consequence}`);
  }
}

runCheck("Previews of a drag", checkPreviewRoute, "A drag will show its result only on release.");
runCheck("The join page, with no cookie", checkJoinPage, "Students can't join a class. Make the app public.");
runCheck(`A poll of ${POLL_SECONDS} seconds`, checkLongPoll, "Phones in a class may get each step late, or not at all.");
runCheck("A long link with a query string", checkLongQueryString, "A large scene's link with ?s= may not open.");

const FRAGMENT_TITLE = "A long link with a fragment";
if (location.pathname.endsWith("/check-link")) {
  runCheck(FRAGMENT_TITLE, checkLinkFragment, "Shared links may open without their scene. Share scene files instead.");
} else {
  const anchor = createElement("a", { href: testLink, target: "_blank" }, "Open the test link");
  addSection(FRAGMENT_TITLE, anchor, " to check it. Open it in a private window to check a first visit.");
}
