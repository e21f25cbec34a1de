/**
 * Dispatch a blob as a window event. `data` is a header line with the event type and a name, then the bytes.
 * @param {import("../dom.js").Mount<Uint8Array>} mount
 */
export default function ({ data, parentElement }) {
  if (parentElement.dataset.delivered) return; // A theme change runs this function again.
  parentElement.dataset.delivered = "yes";
  const headerEnd = data.indexOf("\n".charCodeAt(0));
  const [type, ...name] = new TextDecoder().decode(data.subarray(0, headerEnd)).split(" ");
  dispatchEvent(new CustomEvent(type, { detail: { name: name.join(" "), bytes: data.slice(headerEnd + 1) } }));
}
