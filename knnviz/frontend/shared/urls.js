// Resolves the app's routes, under any path prefix and from any page.

// This file is served as knnviz/VERSION/frontend/shared/urls.js, or bundled into frontend/student/phone.js.
const ROOT_URL = new URL("../../../../", import.meta.url);

/** Return the absolute URL of `path`, which is relative to the app's root. @param {string} path */
export const resolveUrl = (path) => new URL(path, ROOT_URL).href;
