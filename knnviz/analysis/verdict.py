"""Describes the query's prediction in sentences, with every rule that affected it."""

from dataclasses import dataclass

from knnviz.analysis.fit import Fit, get_held_out_fold
from knnviz.analysis.formatting import format_count, format_target
from knnviz.analysis.models import get_model_kind
from knnviz.analysis.prediction import (
    has_no_known_word,
    has_no_shared_word,
    is_blank,
    predict_query,
)
from knnviz.analysis.results import QueryResult, Vote
from knnviz.analysis.tree_search import TreeSearch, get_unfinished_search
from knnviz.core.ties import is_at_least
from knnviz.scene.kind import Kind


@dataclass(frozen=True)
class Verdict:
    """The text beside the board: the prediction, its reason, and notes on special cases."""

    headline: str
    reason: str
    notes: tuple[str, ...] = ()
    prediction: str = ""


HIDDEN_VERDICT = Verdict("Your guess?", "Guess first, then reveal the answer.")


def build_verdict(fit: Fit) -> Verdict:
    """Describe the prediction for the scene's query, or why there is none."""
    scene, result = fit.scene, predict_query(fit)
    if has_no_known_word(scene):
        return Verdict("No known word", "None of its words is in any sentence, so none is nearest.")
    if result is None and has_no_shared_word(fit):
        return _explain_no_shared_word(fit)
    if is_blank(scene):
        return Verdict("Nothing drawn yet", "Draw a digit, or press Example.")
    if result is None:
        if len(scene.points):
            return Verdict("No training points", "Every point is held out. Add a training point.")
        return Verdict("No points yet", "Click the board to place some.")
    if isinstance(result, Vote) and (search := get_unfinished_search(fit)):
        return _describe_search(search, result, format_target(scene, result.prediction))
    return describe_result(fit, result)


def describe_result(fit: Fit, result: QueryResult) -> Verdict:
    """Describe `result`, which is the prediction of `fit` for the scene's query."""
    name = format_target(fit.scene, result.prediction)
    reason = get_model_kind(fit).explain_prediction(fit, result, name)
    return Verdict(format_headline(fit, name), reason, tuple(list_result_notes(fit, result)), name)


def format_headline(fit: Fit, name: str) -> str:
    """Return the headline for the prediction whose formatted value is `name`."""
    scene, kind = fit.scene, get_model_kind(fit)
    if not scene.on_board and not kind.has_k:  # A table has no title over its second prediction.
        return f"{kind.title} says {name}"
    target = scene.target if len(scene.target) <= 14 else f"{scene.target[:12].rstrip()}…"
    return f"Predicted {target}: {name}" if scene.is_regression else f"Prediction: {name}"


def list_result_notes(fit: Fit, result: QueryResult) -> list[str]:
    """Return a sentence for each special rule that affected `result`."""
    kind = get_model_kind(fit)
    notes = [*kind.list_notes(fit, result), *_list_row_notes(fit)]
    if fit.scene.kind is Kind.SENTENCES and isinstance(result, Vote):
        notes = _list_unrelated_notes(result) + notes
    if kind.has_k and fit.k < fit.settings.k:
        notes.insert(0, f"Using k = {fit.k}: k = {fit.settings.k} needs more training points.")
    return notes


def _explain_no_shared_word(fit: Fit) -> Verdict:
    """Return the verdict for a query whose known words are all in held-out sentences."""
    scene, reason = fit.scene, "No training sentence shares a word with it, so none is nearest."
    notes = _list_row_notes(fit)
    if scene.query_row is not None and len(fit.rows):
        fallback = format_target(scene, fit.predict(scene.points.X[[scene.query_row]])[0])
        rows = format_count(fit.k, "training sentence")
        notes.append(f"Validation needs a prediction, and takes {fallback} from the first {rows}.")
    return Verdict("No shared word", reason, tuple(notes))


def _list_unrelated_notes(vote: Vote) -> list[str]:
    unrelated = int(is_at_least(vote.distances[: vote.k], 1).sum())
    return [f"No word is shared with {format_count(unrelated, 'neighbor')}."] if unrelated else []


def _describe_search(search: TreeSearch, vote: Vote, prediction: str) -> Verdict:
    """Describe the candidates that a paused `search` marks, instead of the final `vote`."""
    candidates = format_count(search.build_partial_vote(vote).k, "nearest point")
    return Verdict(
        f"Step {len(search.steps)} of {search.step_count}",
        f"Marked: the {candidates} found so far.",
        ("The prediction follows at the last step of the k-d tree search.",),
        prediction,
    )


def _list_row_notes(fit: Fit) -> list[str]:
    """Return notes on the held-out rows, and on the true target if the query is a row."""
    scene, row, fold = fit.scene, fit.scene.query_row, get_held_out_fold(fit.scene)
    if row is None:
        if fold is not None:
            return [f"Fold {fold + 1} is held out, and has no vote."]
        held_out, total = len(scene.points) - len(fit.rows), len(scene.points)
        return (
            [f"Held out, with no vote: {held_out:,} of the {total:,} points."] if held_out else []
        )
    actual = format_target(scene, scene.points.y[row])
    name = f"row {scene.get_row_number(row)}"
    if scene.kind is not Kind.SENTENCES and scene.points.names:
        name = scene.points.names[row] or name
    sentence = f"The true answer for {name} is {actual}."
    if row in fit.rows:
        return [
            f"{sentence} It is a training point, so it is {get_model_kind(fit).query_row_role}."
        ]
    return [f"{sentence} It is left out{'' if fold is None else f' with fold {fold + 1}'}."]
