// Decodes a frame's PNG layers for the canvas.

/** @import {Mark, Picture} from "../shared/types.js" */

/**
 * Return the bitmaps of `frame`, by their base64 PNG text.
 * @param {{picture: Picture | null}} frame
 * @param {Map<string, ImageBitmap>} cache The previous frame's bitmaps, which are reused.
 */
export async function decodeFrameImages(frame, cache) {
  const marks = frame.picture?.panes.flatMap((pane) => [...pane.inside, ...(pane.overlay ?? [])]);
  const pngs = new Set(marks?.flatMap(listPngs));
  const entries = [...pngs].map(async (png) => /** @type {const} */ ([png, cache.get(png) ?? (await decodePng(png))]));
  return new Map(await Promise.all(entries));
}

/** @param {Mark} mark */
function listPngs(mark) {
  if (mark.type === "Image") return [mark.png];
  return mark.type === "Regions" && mark.fade ? [mark.fade] : [];
}

/** @param {string} png */
function decodePng(png) {
  const binary = atob(png);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return createImageBitmap(new Blob([bytes], { type: "image/png" }));
}
