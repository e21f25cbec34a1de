"""Render a class's answers as an HTML chart: bars for a choice, a dot plot for a number."""

import math
from string.templatelib import Template

import numpy as np

from knnviz.analysis.formatting import format_count, format_rounded
from knnviz.classroom.answer_counting.rounds import Round
from knnviz.core.arrays import Floats, Ints
from knnviz.drawing.html import render_html
from knnviz.lessons.answers import ChoiceAnswer, NumberAnswer
from knnviz.lessons.markdown_parser import markdown_to_text

_COLUMN_COUNT, _MAX_STACK_HEIGHT = 31, 6  # Of a dot plot, in dots.


def build_chart_html(rounds: list[Round], is_revealed: bool, is_voting: bool = False) -> str:
    """Return the chart that compares one question's `rounds`.

    Unless `is_revealed`, it does not depend on the correct answer. `is_voting` adds a note that
    the next round is open. A location's guesses are drawn on the board, not in the chart.
    """
    is_numbered = is_voting or len(rounds) > 1
    captions = [_render_caption(round_, rounds, is_revealed, is_numbered) for round_ in rounds]
    if is_voting:
        captions[-1] += t"<span>Round {rounds[-1].number + 1}: voting</span>"
    match answer := rounds[-1].question.answer:
        case ChoiceAnswer():
            body = t'{_render_bars(answer, rounds, is_revealed)}<p class="scores">{captions}</p>'
        case NumberAnswer():
            body = _render_dot_plots(answer, rounds, captions, is_revealed)
        case _:
            note = ". The earlier ones are hollow" if len(rounds) > 1 else ""
            body = t'<p class="scores">{captions}</p><p>The violet dots are your answers{note}.</p>'
    return render_html(
        t'<div class="knn-spread" role="group" aria-label="The answers">{body}</div>'
    )


def _get_css_class(round_: Round, rounds: list[Round]) -> str:
    return "last" if round_ is rounds[-1] else "earlier"


def _render_caption(
    round_: Round, rounds: list[Round], is_revealed: bool, is_numbered: bool
) -> Template:
    """Return the number of votes in `round_`, and how many are correct if `is_revealed`."""
    prefix, count = f"Round {round_.number}: " if is_numbered else "", len(round_.guesses)
    text = (
        f"{round_.correct_count:,} of {count:,} right"
        if is_revealed
        else format_count(count, "vote")
    )
    return t'<span class="{_get_css_class(round_, rounds)}">{prefix}{text}</span>'


def _render_bars(answer: ChoiceAnswer, rounds: list[Round], is_revealed: bool) -> Template:
    """Return a list item for each option, with one bar for each round."""
    rows = []
    for number, option in enumerate(answer.options, 1):
        bars, counts = [], [round_.guess_counts[number,] for round_ in rounds]
        for round_, count in zip(rounds, counts, strict=True):
            width = f"width: {100 * count / len(round_.guesses):.1f}%"
            bars.append(t'<i class="{_get_css_class(round_, rounds)}" style="{width}"></i>')
        is_marked = is_revealed and number == answer.right
        css_class, check = ("right", "✓ ") if is_marked else ("unmarked", "")
        rows.append(
            t'<li class="{css_class}"><span>{check}{markdown_to_text(option)}</span>'
            t"<div>{bars}</div><b>{' → '.join(f'{count:,}' for count in counts)}</b></li>"
        )
    return t"<ul>{rows}</ul>"


def _choose_axis_limits(answer: NumberAnswer, guesses: Floats) -> tuple[float, float]:
    """Return limits around the correct answer that cover most `guesses`.

    A percentage stays within 0 to 100. Any other axis crosses 0 only as far as a guess does.
    """
    errors = np.abs(guesses - answer.right)
    typical_error = float(np.quantile(errors, 0.85, method="lower"))
    half_width = (
        float(format_rounded(1.2 * max(typical_error, 5 * answer.within), 2))
        or float(errors.max())
        or 1
    )
    low, high = answer.right - half_width, answer.right + half_width
    if answer.unit.strip() == "%" and 0 <= answer.right <= 100:
        return max(low, 0), min(high, 100)
    if answer.right >= 0:
        low = max(low, float(guesses[guesses >= low].min(initial=0)))
    return low, high


def _render_dot_plots(
    answer: NumberAnswer, rounds: list[Round], captions: list[Template], is_revealed: bool
) -> Template:
    """Return one dot plot for each round, on one axis. Its end columns also hold the outliers.

    The axis is centered on the correct answer if `is_revealed`, and otherwise on the median guess.
    """
    guesses = [np.array(list(round_.guesses.values()))[:, 0] for round_ in rounds]
    all_guesses = np.concatenate(guesses)
    if is_revealed:
        center_label = f"✓ {answer.format_value(answer.right)}"
    else:
        answer = NumberAnswer(float(np.median(all_guesses)), unit=answer.unit)
        center_label = f"median {answer.format_value(float(f'{answer.right:.6g}'))}"
    low, high = _choose_axis_limits(answer, all_guesses)

    def find_columns(values: Floats | float) -> Ints:
        return np.round(np.interp(values, (low, high), (0, _COLUMN_COUNT - 1))).astype(int)

    position = f"{100 * (find_columns(answer.right) + 0.5) / _COLUMN_COUNT:.1f}%"
    line_style = t' style="background-position-x: {position}"' if is_revealed else t""
    plots = []
    for round_, caption, columns in zip(rounds, captions, map(find_columns, guesses), strict=True):
        is_correct = np.array(
            [is_revealed and round_.question.is_correct(guess) for guess in round_.guesses.values()]
        )
        per_dot = math.ceil(np.bincount(columns).max() / _MAX_STACK_HEIGHT)
        stacks = []
        for column in range(_COLUMN_COUNT):
            flags = np.sort(is_correct[columns == column])[::-1][::per_dot]
            dots = [t'<i class="{"right" if flag else "unmarked"}"></i>' for flag in flags]
            stacks.append(t"<div>{dots}</div>")
        legend = t"<span>A dot is up to {per_dot} answers</span>" if per_dot > 1 else ""
        plots.append(
            t'<p class="scores">{caption}{legend}</p>'
            t'<div class="dots {_get_css_class(round_, rounds)}" aria-hidden="true"'
            t"{line_style}>{stacks}</div>"
        )
    return t"{plots}{_render_axis(answer.right, center_label, low, high, all_guesses)}"


def _render_axis(
    center: float, center_label: str, low: float, high: float, guesses: Floats
) -> Template:
    """Return the labels of both ends, with `center_label` between them under `center`."""

    def render_end(limit: float, sign: str, has_outliers: bool) -> Template:
        if limit == center and not has_outliers:
            return t""
        growth = abs(limit - center) / (high - low)
        prefix = f"{sign} " if has_outliers else ""
        return t'<span style="flex-grow: {100 * growth:.0f}">{prefix}{format_rounded(limit)}</span>'

    left = render_end(low, "≤", float(guesses.min()) < low)
    right = render_end(high, "≥", float(guesses.max()) > high)
    return t'<p class="axis">{left}<b>{center_label}</b>{right}</p>'
