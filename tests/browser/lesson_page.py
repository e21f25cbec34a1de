"""Presents the lecture from its standalone page, with Playwright or Selenium."""

from selenium.webdriver import ActionChains, Keys

from knnviz.lessons.course import load_builtin_lessons

SLIDE = ".slide:not([hidden])"
# An expression whose value is a promise of the current slide's state, once its figure is drawn.
READ_SLIDE = f"""(async () => {{
  const waitForElement = async (selector) => {{
    while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
    return document.querySelector(selector);
  }};
  const slide = await waitForElement("{SLIDE}");
  if (!slide.matches(".text-only"))
    await waitForElement("{SLIDE} .figure :is(canvas, svg, table)");
  await slide.querySelector("knn-figure")?.rendered;
  const canvas = slide.querySelector("canvas");
  const pixels = canvas?.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  const parts = [document.documentElement, ...slide.querySelectorAll(".question, .answer")];
  return {{
    position: slide.querySelector("header span").textContent.split(" · ").at(-1),
    isRevealed: slide.classList.contains("revealed"),
    hasFigure: canvas
      ? new Set(new Uint32Array(pixels.buffer)).size > 20
      : slide.querySelector(".figure svg")?.getBoundingClientRect().width > 400,
    hasOverflow: parts.some((part) => part.scrollHeight > part.clientHeight + 1),
    requestCount: performance.getEntriesByType("resource").length,
  }};
}})()"""


def present_lecture(press_page_down, read_slide):
    """Press PageDown through the lecture, and check the slide after each press."""
    lessons = [lesson for lesson in load_builtin_lessons().values() if lesson.in_lecture]
    steps = [step for lesson in lessons for step in lesson.steps]
    for number, step in enumerate(steps, 1):
        fold_count = step.scene.validation.folds if "fold" in step.controls else 0
        for is_revealed in [False] * step.has_reveal + [True] * (1 + fold_count):
            assert read_slide() == {
                "position": f"Slide {number} of {len(steps)}",
                "isRevealed": is_revealed,
                "hasFigure": step.has_figure,
                "hasOverflow": False,
                "requestCount": 0,
            }
            press_page_down()


def present_lecture_with_selenium(driver, path):
    def read_slide():
        return driver.execute_async_script(f"{READ_SLIDE}.then(arguments[0])")

    driver.set_window_size(1280, 810)
    driver.get(path.as_uri())
    present_lecture(lambda: ActionChains(driver).send_keys(Keys.PAGE_DOWN).perform(), read_slide)
    last_slide = read_slide()
    driver.refresh()
    assert read_slide() == last_slide
