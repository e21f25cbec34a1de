// Shows a revealed scene's figure in a frame over a student's page. A background tab would stop polling, and miss the next question.
// The figure's URL is the state of a history entry, so the browser's Back closes it, and a reload keeps it.
import { createElement } from "../shared/elements.js";

export class FigureViewer {
  #dialog;
  #container;

  /** @param {HTMLDialogElement} dialog @param {HTMLElement} container The frame's parent. @param {HTMLElement} closeButton */
  constructor(dialog, container, closeButton) {
    this.#dialog = dialog;
    this.#container = container;
    closeButton.onclick = () => this.close();
    dialog.onclose = () => history.state?.figureUrl && !dialog.open && history.back();
    addEventListener("popstate", () => this.#render());
    this.#render();
  }

  /** @param {string} figureUrl */
  open(figureUrl) {
    history.pushState({ figureUrl }, "");
    this.#render();
  }

  close() {
    this.#dialog.close();
  }

  #render() {
    const src = history.state?.figureUrl;
    this.#container.replaceChildren(); // A reused frame would add history entries.
    if (!src) return this.close();
    const frame = createElement("iframe", { src, title: "Interactive figure" });
    const status = createElement("p", { role: "status" }, "Loading the figure…");
    frame.onload = () => {
      // The browser's own error page has another origin, and so no readable document.
      status.textContent = frame.contentDocument ? "" : "No connection to the class. Go back, and try again.";
      frame.hidden = !frame.contentDocument;
      // Under Community Cloud's inner path, a sleeping app cannot be woken.
      frame.contentDocument?.querySelectorAll("a").forEach((link) => (link.href = link.href.replace("/~/+/", "/")));
    };
    this.#container.append(status, frame);
    this.#dialog.showModal();
  }
}
