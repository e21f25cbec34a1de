"""Builds the contents of a frame from a scene."""

import time

import msgspec

from knnviz.analysis.fit import Fit, create_displayed_fits
from knnviz.analysis.formatting import format_rounded
from knnviz.analysis.models import format_model_title, format_slide_title, get_model_kind
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.tree_search import get_unfinished_search
from knnviz.analysis.verdict import HIDDEN_VERDICT, build_verdict
from knnviz.board.digits import build_digits
from knnviz.board.frames import Bar, ClassName, FrameContents, Model
from knnviz.board.resolution import GESTURE_BUDGET_SECONDS, MIN_SMOOTH_SIZE
from knnviz.data.limits import MAX_CLASSES
from knnviz.drawing.picture import build_styles, draw_board
from knnviz.drawing.progressive import FIRST_PICTURE_SECONDS, FULL_SIZE, LayerRenderer
from knnviz.scene import sharing
from knnviz.scene.kind import Kind
from knnviz.scene.positive_class import get_positive_slot, supports_threshold
from knnviz.scene.scene import Scene


def build_contents(scene: Scene, size: int, with_token: bool) -> tuple[FrameContents, float]:
    """Return the frame contents of `scene`, and the CPU seconds that its picture took.

    `size` is the width of the shading in pixels. `with_token` includes the encoded scene.
    A picture that exceeds its budget is coarse, until `cache_layers` has run.
    """
    start_time = time.thread_time()
    fits = create_displayed_fits(scene)
    budget_seconds = FIRST_PICTURE_SECONDS if size == FULL_SIZE else GESTURE_BUDGET_SECONDS
    renderer = LayerRenderer(size, budget_seconds)
    board_picture = draw_board(fits, renderer) if scene.on_board else None
    coarse_size = renderer.coarse_size
    if coarse_size is None and scene.on_board and size < MIN_SMOOTH_SIZE:
        coarse_size = size
    seconds = time.thread_time() - start_time
    with_table = not scene.points.is_large  # Encoding a large one would slow every edit.
    frame_contents = FrameContents(
        token=sharing.to_token(scene, 1, with_table) if with_token else None,
        kind=scene.kind,
        is_regression=scene.is_regression,
        can_edit="data" not in scene.locks,
        can_tune="model" not in scene.locks,
        can_add_class=scene.kind is Kind.CLASSES and len(scene.classes) < MAX_CLASSES,
        can_hold_out=scene.validation.scheme == "split",
        follow=scene.view.follow,
        hidden=scene.view.hidden,
        presenting=scene.view.presenting,
        query=scene.query,
        target=scene.target,
        usual_value=format_rounded(sum(scene.home_ranges[2]) / 2, 3)
        if scene.kind is Kind.SURFACE
        else "",
        classes=[ClassName(slot, name) for slot, name in scene.classes],
        positive_slot=get_positive_slot(scene) if supports_threshold(scene) else None,
        styles=build_styles(scene),
        models=[_build_model(fit) for fit in fits],
        digits=build_digits(fits[0]) if scene.kind is Kind.DIGITS else None,
        picture=msgspec.Raw(msgspec.json.encode(board_picture)),
        coarse_size=coarse_size,
    )
    return frame_contents, seconds


def cache_layers(scene: Scene, size: int) -> None:
    """Draw the board of `scene` with no budget, so that its layers are cached at `size` pixels."""
    draw_board(create_displayed_fits(scene), size)


def _build_model(fit: Fit) -> Model:
    """Return one model's title, verdict and vote bars, masked while the answer is hidden."""
    model_verdict = HIDDEN_VERDICT if fit.scene.view.hidden else build_verdict(fit)
    is_hidden = fit.scene.view.hidden or get_unfinished_search(fit) is not None
    prediction = None if is_hidden else predict_query(fit)
    totals = prediction.totals if prediction else {label.slot: 0.0 for label in fit.scene.classes}
    grand_total = sum(totals.values()) or 1
    return Model(
        title=format_model_title(fit.settings, fit.k),
        slide_title=format_slide_title(fit.settings, fit.k),
        k=fit.settings.k if get_model_kind(fit).has_k else None,
        threshold=fit.threshold,
        points=len(fit.rows),
        headline=model_verdict.headline,
        reason=model_verdict.reason,
        notes=model_verdict.notes,
        prediction=model_verdict.prediction,
        bars=[
            Bar(
                slot,
                total / grand_total,
                "?" if is_hidden else get_model_kind(fit).format_total(total),
            )
            for slot, total in totals.items()
            if total or len(totals) <= MAX_CLASSES
        ],
    )
