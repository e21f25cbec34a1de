// Replaces this script with a custom element, whose tag st.html would strip.
{
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const element = document.createElement(script.dataset.tag ?? "");
  element.dataset.model = script.dataset.model;
  script.replaceWith(element);
}
