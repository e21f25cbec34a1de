// The Copy button beside a share link or the embed code.
import { waitUntilIdle } from "../streamlit/idle.js";

/**
 * Copy the link, once it includes what was being typed. Handles `mousedown`, since committing a
 * field replaces the button before its `click`, and the keyboard's `click`.
 * @param {MouseEvent} event
 */
export async function copyLink(event) {
  const isPress = event.type === "mousedown" ? event.button === 0 : event.detail === 0;
  const label = /** @type {Element} */ (event.target).closest(".knn-link button")?.previousElementSibling?.ariaLabel;
  if (!isPress || !label) return;
  if (event.type === "mousedown" && document.activeElement instanceof HTMLElement) document.activeElement.blur();
  const field = waitUntilIdle().then(() => /** @type {HTMLInputElement | null} */ (document.querySelector(`.knn-link [aria-label="${label}"]`)));
  const isWritten = await writeToClipboard(field);
  const currentField = await field;
  if (!currentField?.nextElementSibling) return; // The change has made the link too long, or invalid.
  currentField.select();
  // The Clipboard API is missing on plain HTTP, and denied in some frames.
  currentField.nextElementSibling.textContent = isWritten || document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
}

/**
 * Return whether the field's value was written. Safari permits the write only if it starts during the press.
 * @param {Promise<HTMLInputElement | null>} field
 */
async function writeToClipboard(field) {
  try {
    const item = new ClipboardItem({ "text/plain": field.then((input) => new Blob([input?.value ?? ""], { type: "text/plain" })) });
    await navigator.clipboard.write([item]);
    return true;
  } catch {
    return false;
  }
}
