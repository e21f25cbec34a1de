// Lets a teacher who reloads, or opens a new tab, bypass the queue of new visitors.

import { findResumableClass } from "../persistence/class_record.js";

/** Python inserts this element while the visitor waits in the queue. */
export class QueueElement extends HTMLElement {
  connectedCallback() {
    if (findResumableClass()) Reflect.get(window, "knnvizScripts").setStateValue("hasClass", true);
  }
}
