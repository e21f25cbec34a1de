// The app's entry point: defines the custom elements and connects them to Python. No kNN math runs in the browser.
import { BoardElement } from "./board/board.js";
import { ChartPlaceholderElement } from "./components/lazy_chart.js";
import { ClassResultsElement, installResumeBanner } from "./teacher/class_resume.js";
import { listenToClicker } from "./teacher/clicker.js";
import { connection } from "./streamlit/connection.js";
import { copyLink } from "./components/copy_link.js";
import { DigitsElement, queryClickedMistake } from "./components/digits.js";
import { autosaveDraftFields } from "./streamlit/draft_fields.js";
import { downloadFile } from "./shared/downloads.js";
import { watchUploads } from "./streamlit/uploads.js";
import { watchOffscreenMessages } from "./components/toasts.js";
import { watchFieldLabels } from "./streamlit/field_labels.js";
import { preserveFocus } from "./streamlit/focus.js";
import { listenToLessonLinks } from "./streamlit/lesson_links.js";
import { listenToPageKeys } from "./board/keys.js";
import { startBlobSync } from "./components/blob_sync.js";
import { syncClient } from "./sync/sync_client.js";
import { CurveMarkerElement } from "./components/curve_marker.js";
import { PaneElement } from "./board/pane.js";
import { watchProgress } from "./components/progress.js";
import { enableScrollToResults } from "./streamlit/scroll_into_view.js";
import { watchSlideText } from "./streamlit/slide_text.js";
import { QueueElement } from "./teacher/queue_bypass.js";
import { RoomBarElement, watchClass } from "./teacher/room.js";
import { KSliderElement, ThresholdSliderElement } from "./components/slider.js";
import { ThresholdResultsElement } from "./components/threshold_results.js";
import { ToolbarElement } from "./board/toolbar.js";
import { enableScrollOverCharts } from "./streamlit/touch.js";
import { VoteElement } from "./components/vote.js";

customElements.define("knn-toolbar", ToolbarElement);
customElements.define("knn-pane", PaneElement);
customElements.define("knn-vote", VoteElement);
customElements.define("knn-marker", CurveMarkerElement);
customElements.define("knn-chart-place", ChartPlaceholderElement);
customElements.define("knn-k", KSliderElement);
customElements.define("knn-threshold", ThresholdSliderElement);
customElements.define("knn-threshold-results", ThresholdResultsElement);
customElements.define("knn-digits", DigitsElement);
customElements.define("knn-room", RoomBarElement);
customElements.define("knn-class-results", ClassResultsElement);
customElements.define("knn-queue", QueueElement);
customElements.define("knn-board", BoardElement);
listenToPageKeys();
document.addEventListener("mousedown", copyLink);
document.addEventListener("click", copyLink);
document.addEventListener("click", queryClickedMistake);
watchClass();
installResumeBanner();
startBlobSync();
listenToClicker();
listenToLessonLinks();
watchSlideText();
preserveFocus();
watchFieldLabels();
watchProgress();
enableScrollToResults();
watchOffscreenMessages();
autosaveDraftFields();
enableScrollOverCharts();
watchUploads();
connection.install(() => syncClient.restoreSession(false));

addEventListener("knnviz-save", (event) => {
  const { name, bytes } = /** @type {CustomEvent} */ (event).detail; // From mount/blob.js.
  downloadFile(name, bytes);
});

// mount/loader.js publishes these as `window.knnviz`, for the browser tests.
export { syncClient as link };
export { getPendingWork, waitUntilIdle } from "./streamlit/idle.js";

function receiveLatestFrame() {
  const mount = Reflect.get(window, "knnvizFrames");
  if (mount) syncClient.receiveFrame(mount);
}

addEventListener("knnviz-frame", receiveLatestFrame);
receiveLatestFrame();
