/**
 * Publish each frame for sync_client.js, which may load before or after the first one.
 * @param {import("../dom.js").Mount<Uint8Array>} mount
 */
export default function (mount) {
  const frame = JSON.parse(new TextDecoder().decode(mount.data));
  if (!frame) return; // A newer edit canceled this frame.
  Reflect.set(window, "knnvizFrames", { ...mount, data: frame });
  window.dispatchEvent(new Event("knnviz-frame"));
}
