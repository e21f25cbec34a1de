"""Draw a digit: its frames, its page, a lesson's step and the exports."""

from xml.etree import ElementTree

import msgspec
import numpy as np
import pytest
from sklearn.datasets import load_digits
from streamlit.testing.v1 import AppTest

from knnviz.app.controls.inputs import build_controls_input
from knnviz.app.http.preview_route import MAX_PREVIEW_BYTES
from knnviz.app.persistence import session_snapshot
from knnviz.app.rendering.invalidation import compute_panel_key
from knnviz.app.state.session import Session
from knnviz.board.edit_log import apply_edit
from knnviz.board.edit_types import Edit
from knnviz.board.frame_contents import build_contents
from knnviz.board.previews import SentFrame, compute_preview
from knnviz.data.strokes import PAD_SIDE
from knnviz.export.digits import render_digits_slide
from knnviz.export.tables import export_points_csv
from knnviz.lessons.lesson import Step
from knnviz.scene import digits, edits, sharing
from knnviz.scene.pad import MAX_STROKE_POINTS
from tests.scenes import generate_scene

OPENING = digits.get_initial_scene()
SEVEN = ((40, 30, 140, 30, 80, 180),)


def send_edit(scene, kind, **fields):
    fields |= {"type": kind, "number": 1, "scene": "digits"}
    return apply_edit(scene, msgspec.convert(fields, Edit))


def build_frame_contents(scene):
    return build_contents(scene, 0, with_token=True)[0]


def test_the_frame_shows_the_nearest_images_and_how_one_differs():
    scene, images = (
        send_edit(send_edit(OPENING, "draw", strokes=SEVEN), "compare", id=2),
        load_digits().data,
    )
    distances = np.linalg.norm(images - scene.query, axis=1)
    rows = distances.argsort(kind="stable")[:5]  # Distance ties go to the earlier row.
    digits_frame = build_frame_contents(scene).digits
    assert [neighbor.pixels for neighbor in digits_frame.neighbors] == images[rows].tolist()
    assert [float(n.distance) for n in digits_frame.neighbors] == pytest.approx(
        distances[rows], abs=0.005
    )
    assert digits_frame.gaps == (scene.query - images[rows[1]]).tolist()
    assert digits_frame.pixels_title == f"{np.count_nonzero(digits_frame.gaps)} of 64 pixels differ"
    assert build_frame_contents(send_edit(scene, "compare", id=2)).digits.gaps is None
    assert build_frame_contents(send_edit(scene, "k", k=1)).digits.gaps is None


def test_full_pad_fits_in_a_request_and_the_preview_is_small():
    taps = [[PAD_SIDE, PAD_SIDE]] * MAX_STROKE_POINTS
    assert len(msgspec.json.encode(taps)) + 500 < MAX_PREVIEW_BYTES
    before = SentFrame.from_contents(OPENING, build_frame_contents(OPENING))
    changes, _ = compute_preview(send_edit(OPENING, "draw", strokes=SEVEN), 0, before.json)
    assert len(changes) < 3_000 and len(before.contents.token) < 600


def test_a_stroke_redraws_neither_the_controls_nor_the_mistakes():
    drawn = send_edit(OPENING, "draw", strokes=SEVEN)
    assert build_controls_input(drawn) == build_controls_input(OPENING)
    assert compute_panel_key(drawn) == compute_panel_key(OPENING)


@pytest.mark.parametrize(
    ("scene", "kind", "message"),
    [
        (OPENING, "clear", "doesn't apply"),
        (generate_scene(), "draw", "doesn't apply"),
        (edits.set_locks(OPENING, ["data"]), "addDrawing", "data is locked"),
        (edits.set_locks(OPENING, ["model"]), "center", "model is locked"),
    ],
)
def test_inapplicable_or_locked_edit_is_rejected(scene, kind, message):
    with pytest.raises(ValueError, match=message):
        send_edit(scene, kind, strokes=SEVEN, target=7)


def test_a_lessons_step_hides_the_neighbors_with_the_answer():
    setup = {"data": {"name": "digits"}, "view": {"hidden": True, "neighbor": 1}}
    scene = Step(setup=setup).scene
    digits_frame = build_frame_contents(scene)
    assert (digits_frame.models[0].headline, digits_frame.digits.strokes) == (
        "Your guess?",
        OPENING.pad.strokes,
    )
    assert (digits_frame.digits.neighbors, digits_frame.digits.gaps) == ([], None)
    assert "nearest images, with" not in render_digits_slide(
        scene
    ) and ">3<" not in render_digits_slide(scene)


def test_beyond_2d_opens_on_digits_and_their_mistakes():
    page = "from knnviz.app.pages import beyond\nbeyond.render_page()"
    app = AppTest.from_string(page, default_timeout=60).run()
    assert not app.exception
    assert any("**22 of 1,797** images wrong" in text.value for text in app.markdown)
    app.session_state["session"].edit_scene(lambda s: edits.set_view(s, rings="training"))
    app.session_state["session"].edit_scene(edits.set_model, k=1)
    assert any("training gets **0 of 1,797**" in text.value for text in app.run().markdown)


@pytest.mark.parametrize(("names", "mode"), [(["words"], "words"), (["words", "digits"], "digits")])
def test_version_1_snapshot_defaults_to_words(names, mode):
    histories = {
        name: {"position": 0, "steps": {0: {"token": token, "table": None}}}
        for name in names
        for token in [sharing.to_token(generate_scene(name))]
    }
    snapshot = {"session": "", "isReload": True, "isNewer": True, "choices": {}, "followed": ""}
    snapshot |= {"histories": histories, "tableName": None, "table": None}
    session_snapshot.handle_restore_request(state := Session(), {"number": "1", "kept": snapshot})
    assert (state.persisted.beyond, state.transient.alert) == (mode, "")


def test_the_figure_and_the_csv_hold_an_added_drawing():
    scene = send_edit(send_edit(OPENING, "draw", strokes=SEVEN), "addDrawing", target=7)
    figure = ElementTree.fromstring(render_digits_slide(scene))
    words = [text.text for text in figure.findall(".//{*}text")]
    digits_frame = build_frame_contents(scene).digits
    under_images = [text for n in digits_frame.neighbors for text in (str(n.slot), n.distance)]
    assert "Prediction: 7" in words and words[-11:-1] == under_images
    assert under_images[:2] == ["7", "0"]
    assert figure.find(".//{*}path").get("d").endswith("40 30 140 30 80 180")
    last = export_points_csv(scene).decode().splitlines()[-1]
    assert last == ",".join(f"{value:g}" for value in [*scene.query, 7])
