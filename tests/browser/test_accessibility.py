import re
from dataclasses import replace

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from knnviz.app.ui.share_links import EMBED_PARAMETER
from knnviz.data.dataset import Column
from knnviz.lessons.course import load_builtin_lessons
from tests.browser.test_own_data import paste_cells
from tests.browser.test_screens import build_scene_path
from tests.scenes import generate_table
from tests.server import APP, Server

# Our own elements, and the text that we write. The widgets are Streamlit's.
AUDITED_SELECTORS = [
    *("knn-board", "knn-vote", "knn-k", "knn-threshold", "knn-room"),
    *(".stHtml", ".stMarkdown", ".stImage", ".knn-invitation", ".st-key-contents .stButton"),
    *(".st-key-slide .stButton", ".st-key-controls [role=radiogroup]", "[role=dialog] textarea"),
]
BUTTONS_BY_PATH = {
    "": ["More data sets", "Arithmetic", "Scores", "Compare", "Naive Bayes", "Arithmetic", "Share"],
    "#page=playground": ["Scores", "Move the threshold", "Export"],
    "beyond": ["Example", "Arithmetic", "Words", "Arithmetic", "Tables", "Scores"],
    "lessons": ["Glossary"],
    "lessons?lesson=bayes": ["Reveal", "Present"],
    "lessons?lesson=hamming": [
        *("Reveal", "Start a class", "Write a lesson", "Add this scene as a step")
    ],
    "practice": ["Show the solution", "Make a set"],
    "practice?exercise=ks": ["Show the solution"],
    "practice?exercise=precision": ["Show the solution", "Question bank"],
}
NEW_ROWS = "sepal length,sepal width,petal length,petal width,species\n5,3,1,0.2,setosa\n5,3,,1,x"
SLOW_SLIDES = f"""
import time
from knnviz.app.controls.slide import render_slide_controls
from knnviz.app.pages import lessons
lessons.render_slide_controls = lambda: time.sleep(0.3) or render_slide_controls()
{APP.read_text()}
"""


def find_serious_violations(app):
    axe = Axe("'loaded'") if app.page.evaluate("'axe' in window") else Axe()
    response = axe.run(app.page, {"include": [[part] for part in AUDITED_SELECTORS]}).response
    assert response["passes"]
    return [
        (finding["id"], node["html"][:120], node["failureSummary"][:250])
        for finding in response["violations"]
        if finding["impact"] in ("serious", "critical")
        for node in finding["nodes"]
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("path", BUTTONS_BY_PATH)
def test_axe_reports_no_serious_violation(visit, path, scheme):
    app = visit(path, color_scheme=scheme).expect_text(re.compile("Share|Glossary"))
    app.wait_until_idle()
    findings = find_serious_violations(app)
    for name in BUTTONS_BY_PATH[path]:
        findings += find_serious_violations(app.press(name))
    assert not findings, "\n".join(map(str, findings))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_tuning_and_new_rows_have_no_serious_violation(visit, scheme):
    app = visit("beyond", color_scheme=scheme).wait_until_ready().press("Tables").press("Features")
    app.press("Tuning").press("Select features").press("Compare settings")
    assert find_serious_violations(app.expect_text("Each is at its best k")) == []
    paste_cells(app.press("Predict new rows"), NEW_ROWS).press_keys("Control+Enter")
    assert find_serious_violations(app.expect_text("Predicted 1 of 2 rows")) == []


def test_embedded_board_has_no_serious_violation(visit):
    app = visit(f"?embed=true&{EMBED_PARAMETER}=1").expect_text("Prediction:").wait_until_idle()
    assert find_serious_violations(app) == []


def test_each_kind_of_slide_has_no_serious_violation(visit):
    paths_by_kind = {
        (
            step.exhibit is None,
            step.has_figure,
            step.controls[-1:],
        ): f"lessons?lesson={name}&step={number}"
        for name, lesson in load_builtin_lessons().items()
        for number, step in enumerate(lesson.steps, 1)
    }
    for path in paths_by_kind.values():
        app = visit(path).expect_text("Share").wait_until_idle()
        findings = find_serious_violations(app) + find_serious_violations(app.press_keys("h"))
        assert findings == [], path
        app.close_tab()


@pytest.mark.parametrize(
    ("path", "button", "then_focused"),
    [
        ("", "Add a class", "[data-command=addClass]"),
        ("", "More distances", "[role=radio]:has-text('Euclidean')"),
        ("lessons?lesson=digits&step=pad", "About 99", ".st-key-slide-answer"),
        ("lessons?lesson=digits&step=supervised", "Back", ".stButton"),
        ("practice", "Next exercise", "button:has-text('Next exercise')"),
    ],
)
def test_focus_moves_to_a_neighbor_of_a_removed_button(visit, path, button, then_focused):
    app = visit(path).expect_text("Share").wait_until_idle()
    app.page.get_by_role("button", name=button, exact=True).press("Enter")
    expect(app.wait_until_idle().page.locator(f"{then_focused}:focus")).to_have_count(1)


def test_focus_moves_to_a_neighbor_of_a_stale_option(visit, tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_SLIDES)
    with Server(tmp_path / "slow.py") as server:
        app = visit(url=f"{server.url}/lessons?lesson=digits&step=pad").wait_until_ready()
        app.page.get_by_role("button", name="About 99").press("Enter")
        expect(
            app.expect_text("Right.").wait_until_idle().page.locator(".st-key-slide-answer")
        ).to_be_focused()
        app.close_tab()


@pytest.mark.slow
def test_accessible_names_have_no_markdown_escapes(visit):
    names = ["bill_($)", r"a\b *c*", "www.example.org"]
    scene = generate_table(8, 3)
    columns = tuple(map(Column, names))
    app = (
        visit(build_scene_path(replace(scene, columns=columns)))
        .wait_until_ready()
        .press("Type a query")
    )
    for name in names:
        expect(app.page.get_by_role("textbox", name=name, exact=True)).to_be_visible()
