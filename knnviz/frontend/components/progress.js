// Marks outdated results during a slow update. page.css dims them by the root's data-outdated attribute.
import { isConnected, isDialogOpen, isFrameStale, observeScriptState } from "../streamlit/dom.js";
import { createElement, setText } from "../shared/elements.js";
import { getPendingWork } from "../streamlit/idle.js";
import { syncClient } from "../sync/sync_client.js";
import { createToast } from "./toasts.js";

const DELAY_MS = 500;
const POLL_MS = 50;

/** Return what is outdated: the frame and all else, the panels, the elements that a script run will replace, or nothing.
 * @returns {"frame" | "panels" | "run" | ""}
 */
function getOutdatedScope() {
  if (!document.querySelector("knn-board")) return "";
  // After a control's change, only Streamlit knows that a frame is being computed.
  if (syncClient.pendingCount || isFrameStale()) return "frame";
  if (isDialogOpen()) return ""; // A dialog shows its own progress.
  const work = getPendingWork();
  if (work.includes("catch-up")) return "panels";
  if (work.includes("unanswered request")) return syncClient.frame?.stale ? "panels" : "run";
  return work.includes("script run") ? "run" : "";
}

/** Dim outdated results and show a progress bar once an update has taken `DELAY_MS`. */
export function watchProgress() {
  const [root, label] = [document.documentElement, createElement("span", { role: "status" })];
  const toast = createToast({ "data-testid": "progress" });
  toast.append(label, createElement("progress", { "aria-label": "Updating" }));
  let [timer, busySince, lastFrameTime] = [0, 0, 0];

  const update = () => {
    const [pendingScope, now] = [getOutdatedScope(), performance.now()];
    busySince = pendingScope ? busySince || now : 0;
    // A stream of frames is not a slow update, even though the next one is always pending.
    const isSlow = now - Math.max(busySince, lastFrameTime) >= DELAY_MS;
    const scope = isSlow || (root.dataset.outdated && pendingScope !== "frame") ? pendingScope : "";
    if (scope !== (root.dataset.outdated ?? "")) {
      root.dataset.outdated = scope;
      toast.hidden = !scope;
      for (const vote of document.querySelectorAll("knn-vote")) vote.ariaBusy = String(scope === "frame");
    }
    setText(label, scope && (isConnected() ? "Updating…" : "Reconnecting…"));
    timer = pendingScope ? setTimeout(update, POLL_MS) : 0;
  };
  const startPolling = () => (timer ||= setTimeout(update, POLL_MS));

  syncClient.addEventListener("edit", startPolling);
  syncClient.addEventListener("frame", () => {
    lastFrameTime = performance.now();
    if (!root.dataset.outdated) return startPolling();
    clearTimeout(timer);
    update();
  });
  observeScriptState(startPolling);
}
