// Lets a touch on a chart scroll the page.

/** Keep touchstart from Plotly, which cancels it on a clickable chart. A tap still reaches Plotly as a click. */
export function enableScrollOverCharts() {
  /** @param {TouchEvent} event */
  function stopChartTouch(event) {
    if (event.target instanceof Element && event.target.closest(".js-plotly-plot")) event.stopPropagation();
  }
  document.addEventListener("touchstart", stopChartTouch, { capture: true, passive: true });
}
