// The base class of the elements that render frames, and their DOM helpers.
import { createElement } from "../shared/elements.js";
import { syncClient } from "../sync/sync_client.js";

/** @import {Frame} from "../shared/types.js" */

/** Return a text input for a number, which Python parses. An input of type "number" would turn 44,5 into 445.
 * @param {Record<string, string>} attributes
 */
export function createNumberField(attributes) {
  return createElement("input", { type: "text", autocomplete: "off", spellcheck: "false", ...attributes });
}

/** A custom element that renders each frame while it is connected. */
export class LiveElement extends HTMLElement {
  #listeners = new AbortController();
  #structureKey = "";

  get signal() {
    return this.#listeners.signal;
  }

  get modelIndex() {
    return Number(this.dataset.model ?? 0);
  }

  connectedCallback() {
    this.#listeners = new AbortController();
    const refresh = () => this.refresh();
    syncClient.addEventListener("frame", refresh, { signal: this.signal });
    refresh();
  }

  disconnectedCallback() {
    this.#listeners.abort();
  }

  /** Render the current frame, after recreating the children if their structure has changed. */
  refresh() {
    if (!syncClient.frame) return;
    const structureKey = JSON.stringify([this.getStructureKey(syncClient.frame)]);
    if (structureKey !== this.#structureKey) this.replaceChildren(...this.createChildren(syncClient.frame));
    this.#structureKey = structureKey;
    if (this.isConnected) this.render(syncClient.frame);
  }

  /** Return the values that `createChildren` depends on. The children are recreated only when these change.
   * @param {Frame} _frame
   * @returns {unknown}
   */
  getStructureKey(_frame) {
    return null;
  }

  /** @param {Frame} _frame @returns {Node[]} */
  createChildren(_frame) {
    return [];
  }

  /** Update the existing children from the frame. @param {Frame} _frame */
  render(_frame) {}
}
