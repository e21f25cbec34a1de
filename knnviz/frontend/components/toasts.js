// Messages that are fixed to the top of the viewport, so that they show at any scroll position.
import { createElement, setText } from "../shared/elements.js";
import { appRoot } from "../streamlit/dom.js";
import { isInView } from "../streamlit/scroll_into_view.js";
import { syncClient } from "../sync/sync_client.js";

const VERDICT_TIMEOUT_MS = 4000;
const VERDICT_DELAY_MS = 100; // Measuring at each frame of a drag would force a layout.

const container = createElement("div", { class: "knn-toasts" });

/** Return a new, hidden toast. @param {Record<string, string>} attributes */
export function createToast(attributes) {
  appRoot.append(container);
  return container.appendChild(createElement("p", { hidden: "", ...attributes }));
}

/** Repeat the board's notice, or a changed verdict, in a toast while the original is out of view. */
export function watchOffscreenMessages() {
  const toast = createToast({ "data-testid": "message", "aria-hidden": "true" }); // The originals are live regions.
  let [sceneName, verdict, verdictDeadline, timer] = ["", "", 0, 0];

  const update = () => {
    const notice = document.querySelector(".knn-hint.notice");
    let text = notice && !isInView(".knn-hint.notice") ? notice.textContent : "";
    const remainingMs = verdictDeadline - performance.now();
    if (!notice && remainingMs > 0 && document.querySelector("knn-vote") && !isInView("knn-vote h2")) text = verdict;
    setText(toast, text);
    toast.hidden = !text;
    toast.classList.toggle("notice", Boolean(notice));
    clearTimeout(timer);
    if (text) timer = setTimeout(update, VERDICT_DELAY_MS);
  };

  syncClient.addEventListener("frame", () => {
    if (!syncClient.frame) return;
    const { scene, models, isLesson, picture } = syncClient.frame;
    const sentences = models.map(({ headline, reason }) => `${headline}. ${reason}`);
    const newVerdict = isLesson || picture?.isBare ? "" : sentences.join("\n");
    if (newVerdict !== verdict) verdictDeadline = scene === sceneName ? performance.now() + VERDICT_TIMEOUT_MS : 0;
    [sceneName, verdict] = [scene, newVerdict];
    clearTimeout(timer);
    timer = setTimeout(update, VERDICT_DELAY_MS);
  });
  // A repeated identical error sends no new frame.
  addEventListener("change", update, true);
  addEventListener("keyup", update, true);
}
