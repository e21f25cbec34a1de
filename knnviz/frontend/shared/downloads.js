// Saves generated files as browser downloads.

/** @type {Record<string, string>} */
const MIME_TYPES = {
  csv: "text/csv", html: "text/html", json: "application/json",
  py: "text/x-python", svg: "image/svg+xml", toml: "application/toml",
};
const URL_LIFETIME_MS = 60_000;

/** Download `bytes` as `fileName`. For a .png name, `bytes` is an SVG, which is converted first.
 * @param {string} fileName
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export async function downloadFile(fileName, bytes) {
  const extension = fileName.slice(fileName.lastIndexOf(".") + 1);
  const blob = extension === "png" ? await convertSvgToPng(bytes) : new Blob([bytes], { type: MIME_TYPES[extension] });
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME_MS);
}

/** @param {Uint8Array<ArrayBuffer>} svg @returns {Promise<Blob>} */
async function convertSvgToPng(svg) {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg], { type: MIME_TYPES.svg }));
  await image.decode();
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: image.naturalWidth, height: image.naturalHeight });
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob((png) => resolve(/** @type {Blob} */ (png))));
}
