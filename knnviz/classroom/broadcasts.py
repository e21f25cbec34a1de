"""Build the broadcast that phones show for a lesson step, a scene's question or an open board."""

from msgspec import structs

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.formatting import format_count, format_exact
from knnviz.analysis.models import format_model_title
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.verdict import build_verdict
from knnviz.classroom.answer_counting.rounds import Question
from knnviz.classroom.messages import ClassButton, View
from knnviz.classroom.room import Broadcast
from knnviz.data.catalog import BOARD_TITLES
from knnviz.drawing import palette
from knnviz.drawing.html import render_html
from knnviz.drawing.progressive import FIRST_PICTURE_SECONDS
from knnviz.export.compact_figure import Figure, render_scene, render_step
from knnviz.lessons.answers import build_prediction_answer
from knnviz.lessons.lesson import Step
from knnviz.lessons.markdown_html import markdown_to_html, markdown_to_inline_html
from knnviz.lessons.markdown_parser import text_to_markdown
from knnviz.scene import edits
from knnviz.scene.options import Model
from knnviz.scene.scene import Scene

_EXHIBITS_WITHOUT_SCENE = ("timing", "dice", "balls")


def build_step_broadcast(
    question_id: str,
    title: str,
    step: Step,
    scene: Scene,
    is_revealed: bool,
    noise_feature_count: int,
) -> Broadcast:
    """Return the broadcast for `step`, drawn on `scene`.

    Unless `is_revealed`, its view does not depend on the correct answer. `noise_feature_count`
    is used only by the "dimensions" exhibit.
    """
    step_answer = step.answer
    heading = render_html(t"<h2>{step.title}</h2>") if step.title else ""
    text = f"{heading}{markdown_to_html(step.text)}"
    view = View(title=title, text=text, question=markdown_to_html(step.question))
    key = (
        "figure",
        step.exhibit,
        step_answer if is_revealed else None,
        scene,
        is_revealed,
        noise_feature_count,
    )
    _add_figure(
        view,
        get_or_compute(
            key,
            lambda: render_step(
                step, scene, is_revealed, is_revealed, noise_feature_count, FIRST_PICTURE_SECONDS
            ),
        ),
    )
    question = None
    if step_answer:
        options, view.unit = step_answer.describe_input()
        view.kind, view.options = step_answer.kind, tuple(map(markdown_to_inline_html, options))
        question = Question(question_id, step.question, step_answer, scene.ranges[:2])
    if not is_revealed:
        return Broadcast(structs.replace(view, is_open=True), question)
    view.reveal = markdown_to_html(step.reveal)
    view.solution = markdown_to_inline_html(step_answer.format_solution()) if step_answer else ""
    if not step.has_figure or step.exhibit in _EXHIBITS_WITHOUT_SCENE:
        return Broadcast(view, question)
    return _build_linked_broadcast(view, question, scene)


def _add_figure(view: View, figure: Figure) -> None:
    view.figure, view.description = figure.svg, figure.description
    view.axes, view.plot = figure.axes, figure.plot


def _build_linked_broadcast(view: View, question: Question | None, scene: Scene) -> Broadcast:
    """Return the broadcast of `view`, to which the room adds a link to the figure of `scene`."""
    scene = edits.set_view(edits.set_locks(scene, ()), hidden=False, presenting=False)
    return Broadcast(view, question, scene)


def build_prediction_step(scene: Scene) -> Step:
    """Return a step that asks for the first model's prediction.

    Raises ValueError if `scene` has no points, no visible query, or only one class.
    """
    scene = edits.set_view(scene, hidden=False, search_step=0)
    fit = create_displayed_fit(scene)
    if (result := predict_query(fit)) is None or not scene.view.query:
        raise ValueError("To ask the class, the board needs training points and the query.")
    summary = build_verdict(fit)
    model_note = ""
    if len(scene.models) > 1:
        model_note = (
            " Answer for the first board: "
            f"{text_to_markdown(format_model_title(fit.settings, fit.k))}."
        )
    reveal = text_to_markdown(" ".join([summary.reason, *summary.notes]))
    prediction = float(summary.prediction if scene.is_regression else result.prediction)
    subject = "What value" if scene.is_regression else "Which class"
    question = f"{subject} does the query (?) get?{model_note}"
    return Step(question=question, answer=build_prediction_answer(scene, prediction), reveal=reveal)


def describe_scene(scene: Scene) -> str:
    """Return the data set, the first model and the query, which distinguish two questions."""
    fit, source = create_displayed_fit(scene), scene.source
    title = BOARD_TITLES.get(source.name, source.title) + (" (edited)" if source.edited else "")
    settings = [format_model_title(fit.settings, fit.k)]
    settings += [
        f"{name} = {value}"
        for name in ("weights", "scale")
        if (value := getattr(fit.settings, name)) != getattr(Model(), name)
    ]
    query = ", ".join(map(format_exact, scene.query))
    return (
        f"{title}, {format_count(len(scene.points), 'point')}; {', '.join(settings)}; ? at "
        f"({query})"
    )


def build_drawing_broadcast(
    question_id: str, scene: Scene, max_point_count: int, is_open: bool
) -> Broadcast:
    """Return the broadcast that lets each student add up to `max_point_count` points to `scene`.

    Unless `is_open`, it accepts no points, and instead shows the prediction and links to `scene`.
    """
    instruction = (
        "Add yourself"
        if max_point_count == 1
        else f"Add up to {format_count(max_point_count, 'point')}"
    )
    view = View(title="The class draws the data", is_open=is_open, kind="points")
    view.question = f"<p>{instruction if is_open else 'The board is closed'}.</p>"
    view.max_points = max_point_count
    view.classes = tuple(
        ClassButton(slot, name, palette.get_marker(slot).glyph, palette.get_color(slot))
        for slot, name in scene.classes
    )
    # New points would make the prediction stale, so an open board shows only the points.
    _add_figure(
        view, render_scene(edits.set_view(scene, hidden=is_open), (), FIRST_PICTURE_SECONDS)
    )
    slots = tuple(label.slot for label in scene.classes)
    question = Question(question_id, instruction, None, scene.ranges[:2], slots, max_point_count)
    return Broadcast(view, question) if is_open else _build_linked_broadcast(view, question, scene)
