// Unpacks the page's compressed data on demand. export/standalone/blobs.py writes it.

/** @type {Map<string, Promise<any>>} */
const jsonCache = new Map();

/** Return the value of `key` in `cache`, after storing the result of `compute` if there is none.
 * @template Key, Value @param {Map<Key, Value>} cache @param {Key} key @param {() => Value} compute
 */
export function getOrCompute(cache, key, compute) {
  if (!cache.has(key)) cache.set(key, compute());
  return /** @type {Value} */ (cache.get(key));
}

/** Return the content of the blob `name`. @param {string} name */
export async function loadBytes(name) {
  const binary = atob(/** @type {HTMLElement} */ (document.getElementById(name)).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Return the parsed blob `name`. It is cached, so it must not be modified. @param {string} name */
export function loadJson(name) {
  return getOrCompute(jsonCache, name, async () => JSON.parse(new TextDecoder().decode(await loadBytes(name))));
}
