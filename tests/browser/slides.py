"""Measures a slide as the back row sees it."""

# Everything that is cut off, scrolls, or lies outside the window.
FIND_LAYOUT_ERRORS = """() => {
  const errors = [];
  const shown = [...document.querySelectorAll("[data-testid=stMain], .st-key-slide *")].filter(
    (part) => part.checkVisibility() && !part.closest(".knn-unseen, .katex, svg, input")
      && part.clientWidth > 1 && part.clientHeight > 1);
  for (const part of shown) {
    const [box, css] = [part.getBoundingClientRect(), getComputedStyle(part)];
    const name = `${part.className} ${part.textContent.slice(0, 40)}`;
    if (box.right > innerWidth + 1 || box.bottom > innerHeight + 1) errors.push(`outside: ${name}`);
    if (css.overflowY !== "visible" && part.scrollHeight > part.clientHeight + 1) {
      errors.push(`${part.scrollHeight - part.clientHeight} too tall: ${name}`);
    }
    if (css.overflowX !== "visible" && part.scrollWidth > part.clientWidth + 1) {
      errors.push(`too wide: ${name}`);
    }
  }
  return errors;
}"""

# Notes the size of all that the board writes on its canvas.
WATCH_CANVAS = """{
  const write = CanvasRenderingContext2D.prototype.fillText;
  CanvasRenderingContext2D.prototype.fillText = function (words, ...rest) {
    (this.canvas.written ??= []).push([Number(this.font.match(/([\\d.]+)px/)[1]), words]);
    write.call(this, words, ...rest);
  };
  const clear = CanvasRenderingContext2D.prototype.clearRect;
  CanvasRenderingContext2D.prototype.clearRect = function (...box) {
    this.canvas.written = [];
    clear.call(this, ...box);
  };
}"""

# Each text with its size in pixels: in the page, on a canvas, and inside an SVG image.
TEXT_SIZES = """async () => {
  const sizes = [...document.querySelectorAll("canvas")].flatMap((canvas) => canvas.written ?? []);
  const sizeOf = (part) => parseFloat(getComputedStyle(part).fontSize) * (part.getScreenCTM
    ? Math.hypot(part.getScreenCTM().a, part.getScreenCTM().b) : 1);
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const [words, part] = [texts.currentNode.data.trim(), texts.currentNode.parentElement];
    const isSeen = part.checkVisibility({ visibilityProperty: true })
      && !part.closest(".knn-unseen, .katex-mathml, .vlist-s");
    if (words && isSeen) sizes.push([sizeOf(part), words]);
  }
  for (const field of document.querySelectorAll("input:is([type=text], [type=number])")) {
    if (field.checkVisibility()) sizes.push([sizeOf(field), field.ariaLabel]);
  }
  for (const image of document.querySelectorAll(".st-key-slide img")) {
    const copy = document.body.appendChild(document.createElement("div"));
    copy.innerHTML = new TextDecoder().decode(
      Uint8Array.from(atob(image.src.split(",")[1]), (letter) => letter.charCodeAt(0)));
    copy.firstChild.style.cssText = `width: ${image.width}px; height: ${image.height}px`;
    for (const text of copy.querySelectorAll("text")) sizes.push([sizeOf(text), text.textContent]);
    copy.remove();
  }
  return sizes;
}"""


def find_layout_errors(app, is_presenting):
    errors = app.page.evaluate(FIND_LAYOUT_ERRORS)
    if is_presenting:
        sizes = app.page.evaluate(TEXT_SIZES)
        errors += [f"{size:.1f} px: {text}" for size, text in sizes if size < 17.99]
    # A strip of folds below the plot is part of the figure, and takes its height from the plot.
    footer_height = app.page.evaluate(
        "(knnviz.link.frame.picture?.footerHeight ?? 0)"
        " * getComputedStyle(document.documentElement).getPropertyValue('--zoom')"
    )
    plots = app.page.get_by_test_id("board").all()
    boards = [plot.bounding_box()["width"] + footer_height for plot in plots]
    min_width = 500 if len(boards) == 1 else 380
    return errors + [f"a board of {width} px" for width in boards if width < min_width]


def get_text_size(app):
    return app.page.evaluate(
        "document.querySelector('.st-key-slide').style.getPropertyValue('--text-size')"
    )
