// Passes a link's fragment to Streamlit. This script is inlined in the page, ahead of Streamlit's.
//
// Streamlit reads only the path and the query string, and sends them over its WebSocket. So the
// fragment is moved there until the first frame arrives, which saves a round trip.
{
  // On Community Cloud the app is in a same-origin frame, and the link is the outer page's URL.
  const linkWindow = location.pathname.startsWith("/~/+/") && frameElement ? parent : window;
  const readFragment = () => (linkWindow.location.hash.includes("=") ? linkWindow.location.hash : "");
  const initialFragment = readFragment();
  Reflect.set(window, "knnvizReadFragment", readFragment); // For navigation.js.

  if (initialFragment) {
    const parameters = new URLSearchParams(initialFragment.slice(1));
    const page = parameters.get("page") ?? "";
    const url = new URL(/^(beyond|lessons|practice)$/.test(page) ? page : "", location.href);
    const query = new URLSearchParams(location.search);
    for (const [name, value] of parameters) {
      if (name.startsWith("embed")) query.append(name, value); // Streamlit rereads these on each render.
    }
    history.replaceState(null, "", Object.assign(url, { search: `${query}&${parameters}` }));
    const restoreUrl = () => {
      history.replaceState(null, "", Object.assign(new URL(location.href), { search: `${query}`, hash: initialFragment }));
    };
    addEventListener("knnviz-frame", restoreUrl, { once: true });
  }

  // A link that differs from the current URL only in its fragment does not load the page by itself.
  linkWindow.addEventListener("hashchange", ({ oldURL, newURL }) => {
    const isSameDocument = oldURL.split("#")[0] === newURL.split("#")[0];
    if (isSameDocument && readFragment()) linkWindow.location.reload();
  });
}
