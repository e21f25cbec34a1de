// The entry point of a student's page. All the HTML that it inserts comes from markdown_html.py.
import { resolveUrl } from "../shared/urls.js";
import { createElement, setText } from "../shared/elements.js";
import { FigureViewer } from "./figure_viewer.js";
import { createAnswerInput } from "./inputs.js";
import { StudentClient } from "./student.js";

/** @import {View} from "../shared/types.js" */

/** @param {string} id */
const getElement = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const code = (new URLSearchParams(location.hash.slice(1) || location.search).get("c") ?? "").replace(/\s/g, "").toUpperCase().slice(0, 12);

const viewer = new FigureViewer(/** @type {HTMLDialogElement} */ (getElement("viewer")), getElement("frame"), getElement("back"));

/** @type {View | null} */
let renderedView = null;
/** @type {import("./inputs.js").AnswerInput | null} */
let input = null;
let inputKey = "";

/** Set an element's HTML only if it differs, so that a screen reader does not announce it again.
 * @param {string} id @param {string} html
 */
function setHtml(id, html) {
  if (getElement(id).dataset.html !== html) getElement(id).innerHTML = getElement(id).dataset.html = html;
}

/** @param {StudentClient} student @param {View} view */
function renderView(student, view) {
  setText(getElement("title"), view.title || "knnviz");
  setHtml("text", view.text);
  setHtml("question", view.question);
  Object.assign(getElement("figure"), { hidden: !view.figure, className: view.kind });
  const src = `data:image/svg+xml,${encodeURIComponent(view.figure)}`;
  if (view.figure) Object.assign(getElement("picture"), { src, alt: view.description });
  const [left, top, width, height] = view.plot.map((fraction) => `${100 * fraction}%`);
  Object.assign(getElement("plot").style, { left, top, width, height });
  // The figure can change within a round, which must not discard a partially typed answer.
  const newInputKey = JSON.stringify([view.round, view.kind, view.axes, view.classes]);
  if (newInputKey !== inputKey) {
    [input, inputKey] = [createAnswerInput(student, view), newInputKey];
    getElement("answer").replaceChildren(...input.elements);
  }
  if (view.round !== renderedView?.round || view.text !== renderedView.text) scrollTo(0, 0);
  Object.assign(getElement("open"), { hidden: !view.link, href: resolveUrl(view.link) });
  if (view.isOpen && view.round) viewer.close();
}

/** Return the status message for this phone's points. @param {StudentClient} student @param {View} view */
function describePoints({ submissions, unacknowledged: uncounted, receipt }, view) {
  const countByStatus = (/** @type {string} */ status) => submissions.filter((point) => point.status === status).length;
  const formatCount = (/** @type {number} */ count) => (count === 1 ? "1 point" : `${count} points`);
  const [placedCount, removedCount] = [countByStatus("placed"), countByStatus("removed")];
  const sentences = [];
  if (placedCount) sentences.push(view.maxPoints > 1 ? `You have placed ${placedCount} of ${view.maxPoints}.` : "You are on the board.");
  if (removedCount) {
    const [verb, pronoun] = removedCount === 1 ? ["is", "it"] : ["are", "them"];
    const cause = receipt?.isBoardFull ? "the board is full" : `your teacher removed ${pronoun}`;
    sentences.push(`${formatCount(removedCount)} ${verb} not on the board: ${cause}.`);
  }
  if (countByStatus("pending") || (view.isOpen && uncounted.length)) sentences.push("Sending…");
  else if (uncounted.length && receipt?.isClosed) sentences.push(`${formatCount(uncounted.length)} came too late.`);
  return sentences.join(" ");
}

/** Return the status message for this phone's answer. @param {StudentClient} student @param {View} view */
function describeAnswer({ attempts: [attempt], answer, unacknowledged: uncounted, receipt }, view) {
  const waitingText = view.isOpen || view.solution || view.kind === "none" ? "" : "Voting is closed. Look at the projector.";
  if (!attempt) return waitingText;
  if (view.isOpen) return uncounted.length ? "Sending…" : "Your answer is in. You can change it until voting closes.";
  if (!uncounted.length || !receipt?.isClosed) return waitingText;
  if (!answer) return "Your answer came too late.";
  const isSame = attempt.typed ? attempt.typed === answer.typed : `${attempt.guess}` === `${answer.guess}`;
  return isSame ? waitingText : "Your change came too late. This is the answer that was counted.";
}

/** @param {StudentClient} student @param {View} view */
function renderResult({ receipt }, view) {
  const outcome = typeof receipt?.isCorrect !== "boolean" || !view.solution ? "" : receipt.isCorrect ? "right" : "wrong";
  const verdict = { "": "", right: "Right.", wrong: "Not right." }[outcome];
  const wasEmpty = !getElement("result").dataset.html;
  const answer = view.solution && `<p><b>${verdict}</b> Answer: <b>${view.solution}</b></p>`;
  setHtml("result", answer + view.reveal);
  getElement("result").className = outcome;
  if (wasEmpty && view.solution) getElement("result").scrollIntoView({ block: "nearest" });
}

/** @param {StudentClient} student */
function renderPage(student) {
  const { view, notice, needsCode, rejection } = student.state;
  const isWaiting = view && !view.title;
  setText(getElement("notice"), notice || (isWaiting ? "You are in. Wait for the next question." : ""));
  getElement("enter").hidden = !needsCode;
  getElement("step").hidden = !view || needsCode || Boolean(isWaiting);
  if (!view) return setText(getElement("title"), "knnviz");
  if (view.version !== renderedView?.version) renderView(student, view);
  renderedView = view;
  input?.update();
  const status = (view.kind === "points" ? describePoints : describeAnswer)(student, view);
  setText(getElement("sent"), rejection && view.kind !== "points" ? rejection : `${rejection} ${status}`.trim());
  renderResult(student, view);
}

getElement("open").onclick = (event) => {
  event.preventDefault();
  viewer.open(/** @type {HTMLAnchorElement} */ (event.currentTarget).href);
};
getElement("enter").onsubmit = (event) => {
  event.preventDefault();
  const typedCode = new FormData(/** @type {HTMLFormElement} */ (getElement("enter"))).get("c");
  history.replaceState(null, "", `${location.pathname}#c=${encodeURIComponent(String(typedCode))}`);
  location.reload();
};
addEventListener("hashchange", () => location.reload()); // Another class's QR code was scanned.

if (code) {
  const student = new StudentClient(code);
  getElement("code").append("Class ", createElement("b", {}, code));
  student.addEventListener("change", () => renderPage(student));
  renderPage(student);
  student.join();
} else {
  getElement("enter").hidden = false;
}
