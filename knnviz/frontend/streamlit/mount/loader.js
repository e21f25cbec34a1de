const THEME_VARIABLES = [
  "background-color",
  "border-color",
  "font",
  "primary-color",
  "red-text-color",
  "secondary-background-color",
  "text-color",
];

/**
 * Load the app's stylesheet and modules, once per page load.
 * @param {import("../dom.js").Mount<{main: string, styles: string}>} mount
 */
export default async function (mount) {
  // Streamlit gives the theme only to components, and runs this again when the theme changes.
  const theme = getComputedStyle(mount.parentElement);
  for (const name of THEME_VARIABLES) {
    document.documentElement.style.setProperty(`--st-${name}`, theme.getPropertyValue(`--st-${name}`));
  }
  Reflect.set(window, "knnvizScripts", mount); // For connection.js.
  // The URL at page load. Streamlit has since rewritten it, and may have dropped its trailing slash.
  const pageUrl = performance.getEntriesByType("navigation")[0].name;
  const stylesUrl = new URL(mount.data.styles, pageUrl).href;
  const loadedStyles = /** @type {HTMLLinkElement | null} */ (document.querySelector("link.knnviz-style"));
  if (loadedStyles) {
    if (loadedStyles.href !== stylesUrl) location.reload(); // The server was upgraded, and its frames may differ.
    return;
  }
  // The stylesheet loads first, since the elements measure themselves.
  await loadStylesheet(stylesUrl);
  Reflect.set(window, "knnviz", await import(new URL(mount.data.main, pageUrl).href)); // For the tests.
}

/** @param {string} href */
function loadStylesheet(href) {
  return new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`${href} did not load. Reload the page.`));
    const link = document.createElement("link");
    document.head.append(Object.assign(link, { rel: "stylesheet", className: "knnviz-style", href, onload, onerror }));
  });
}
