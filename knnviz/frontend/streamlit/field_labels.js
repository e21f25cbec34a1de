// Streamlit uses a label's Markdown source as the field's accessible name, escapes included.

const WORD_JOINER = "\u2060"; // escaping.py inserts it to prevent automatic links.
const ESCAPED_FIELDS = `.stElementContainer :is([aria-label*="\\\\"], [aria-label*="${WORD_JOINER}"])`;

/** Replace each accessible name that contains Markdown escapes with the label's rendered text. */
function unescapeNames() {
  for (const field of document.querySelectorAll(ESCAPED_FIELDS)) {
    const label = field.closest(".stElementContainer")?.querySelector("[data-testid=stWidgetLabel] p");
    const name = label?.textContent.replaceAll(WORD_JOINER, "");
    if (name && field.ariaLabel !== name) field.ariaLabel = name;
  }
}

export function watchFieldLabels() {
  const options = { subtree: true, childList: true, characterData: true, attributeFilter: ["aria-label"] };
  new MutationObserver(unescapeNames).observe(document.body, options);
  unescapeNames();
}
