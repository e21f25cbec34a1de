"""What a reload and a second tab must not lose."""

import json
import random
import string

import pytest
from playwright.sync_api import expect

from knnviz.lessons import files
from knnviz.lessons.lesson import Lesson
from knnviz.scene import sharing
from tests.browser.phones import open_tab
from tests.driver import build_csv
from tests.scenes import generate_scene

ADD_POINTS_IN_ONE_BATCH = """(y) => {
  for (const x of [1, 2, 3, 4]) knnviz.link.send({ type: "add", at: [x, y], heldOut: false });
}"""


def test_undo_after_a_reload_has_each_step_and_no_abandoned_one(app):
    for x in (1, 2, 3, 4):
        app.click(x, 1)
    app.press_keys(*["Control+z"] * 4).page.evaluate(ADD_POINTS_IN_ONE_BATCH, 9)
    app.wait_until_idle().page.reload()
    app.wait_until_ready()
    for point_count in (3, 2, 1):
        added_points = app.press("Undo").points[120:]
        assert added_points == [(x + 1, 9, 0) for x in range(point_count)]


@pytest.mark.slow
def test_a_reload_keeps_a_large_table_and_a_large_list_of_words(visit):
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_uppercase, k=60)) for _ in range(700)]
    app = visit("beyond").wait_until_ready().press("Tables").upload(build_csv(1500, 40))
    app.press("Use these 1,500 rows").press("Words").fill_field("Query", words[0])
    word_list = app.page.locator("textarea").first
    word_list.fill("\n".join(f"{word}, {index % 2}" for index, word in enumerate(words)))
    word_list.blur()
    app.wait_until_idle().page.reload()
    assert app.wait_until_ready().frame["models"][0]["points"] == 700
    assert app.press("Tables").frame["models"][0]["points"] == 1500


def test_an_older_tab_adds_to_the_shared_draft_and_copies_a_link_with_the_typed_title(visit):
    older = visit(permissions=["clipboard-read", "clipboard-write"]).wait_until_ready()
    newer = open_tab(older).wait_until_ready().press("Share").press("Add this scene as a step")
    newer.fill_field("Title", "Pets").close_tab()
    older.press("Share").press("Add this scene as a step", "[role=dialog]")
    expect(older.page.get_by_label("Title")).to_have_value("Pets")
    expect(older.page.get_by_role("radio", name="2", exact=True)).to_be_checked()

    old_link = older.press("Share as a link").link
    older.page.get_by_label("Title").fill("Cats")
    older.press("Copy the link").expect_text("Copied")
    assert older.page.evaluate("navigator.clipboard.readText()") == older.link != old_link


def test_a_draft_and_a_snapshot_with_no_version_still_open(visit):
    draft = {"(draft)": files.encode_token(Lesson("Pets"))}
    step = {"token": sharing.to_token(generate_scene(size=10)), "table": None}
    snapshot = {"session": "old", "choices": {}, "followed": "", "address": "", "log": []}
    snapshot["histories"] = {"playground": {"position": 0, "steps": {0: step}}}
    script = f"""
      localStorage["knnviz-draft"] = JSON.stringify({json.dumps(draft)});
      sessionStorage["knnviz-copy"] = JSON.stringify({json.dumps(snapshot)});
    """
    app = visit(script=script).wait_until_ready()
    assert len(app.points) == 10
    app.press("Lessons").press("Write a lesson")
    expect(app.page.get_by_label("Title")).to_have_value("Pets")
