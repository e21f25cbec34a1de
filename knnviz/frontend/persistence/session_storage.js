// Reads and writes the tab's sessionStorage, under keys that are unique to this frame.

import { resolveUrl } from "../shared/urls.js";

/**
 * Return a path that tells `frame` apart from the tab's other frames of this app, which share its
 * storage. Other sites' frames are not counted where the parent's DOM is readable.
 * @param {Window} frame
 * @returns {string}
 */
function getFramePath(frame) {
  const { parent } = frame;
  if (parent === frame) return "";
  const frameElement = frame === window ? window.frameElement : null; // A cross-origin ancestor's throws.
  const isAppFrame = (/** @type {HTMLIFrameElement} */ element) =>
    element === frameElement || `${element.src}/`.startsWith(resolveUrl(""));
  const siblings = frameElement
    ? [...frameElement.ownerDocument.querySelectorAll("iframe")].filter(isAppFrame).map((element) => element.contentWindow)
    : Array.from({ length: parent.length }, (_, index) => parent[index]);
  return `${getFramePath(parent)}/${siblings.indexOf(frame)}`;
}

export const STORAGE_KEY = `knnviz-copy${getFramePath(window)}`;

const TAB_ID_KEY = `${STORAGE_KEY} tab`;

/**
 * Identifies this tab across reloads. It is stored only while the page is unloaded, so a duplicate
 * of the tab, which copies its sessionStorage, gets a new one.
 */
export const TAB_ID = readItem(TAB_ID_KEY) || crypto.getRandomValues(new Uint32Array(2)).join("-");
writeItem(TAB_ID_KEY, "");
addEventListener("pagehide", () => writeItem(TAB_ID_KEY, TAB_ID));
addEventListener("pageshow", () => writeItem(TAB_ID_KEY, ""));

/**
 * Write to sessionStorage, unless it is full or disabled. The value in memory still covers a server restart.
 * @param {string} key
 * @param {string} text
 */
export function writeItem(key, text) {
  try {
    sessionStorage.setItem(key, text);
  } catch {}
}

/** Return the value in sessionStorage, or null. @param {string} key */
export function readItem(key) {
  try {
    return sessionStorage.getItem(key);
  } catch {
    return null;
  }
}
