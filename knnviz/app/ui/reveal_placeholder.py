"""An invisible placeholder as tall as a slide's reveal, for which slide_text.js reserves space."""

import streamlit as st

from knnviz.app.ui.lesson_markdown import mask_markdown
from knnviz.lessons.lesson import Step
from knnviz.scene.kind import Kind

_LABELED_CONTROLS = {"dimensions", "fold", "threshold"}  # Their label takes a line of its own.
# In rem. The chart's heights are for two rounds.
_CONTROL_HEIGHT, _LABELED_HEIGHT = 2.8, 4.8
_CHART_ROW_HEIGHT, _CHART_LINE_HEIGHT, _DOT_PLOTS_HEIGHT = 1.8, 1.3, 11.5
_CHART_LINE_LENGTH = 28  # The characters after which an option's label wraps.


def render_reveal_placeholder(step: Step, is_in_class: bool) -> None:
    """Render the masked reveal of `step`, and a spacer for its controls and the class's results."""
    height = _estimate_controls_height(step) + (_estimate_chart_height(step) if is_in_class else 0)
    with st.container(key="reveal-placeholder", gap="xsmall"):
        if step.answer and not is_in_class:
            st.markdown(mask_markdown(_format_longest_feedback(step)))
        st.markdown(mask_markdown(step.reveal))
        if height:
            st.html(f'<div style="height: {height}rem"></div>')


def _format_longest_feedback(step: Step) -> str:
    """Return Markdown as long as the feedback on a wrong guess can be, whichever is correct."""
    if step.answer and (options := step.answer.describe_input()[0]):
        guess, solution = sorted(options, key=len)[-2:]
    elif step.is_answered_on_board:
        guess = solution = "a location on the board"
    else:
        guess = solution = "00.00 %"
    return f"**Not right.** You said: {guess}. Answer: **{solution}**"


def _estimate_controls_height(step: Step) -> float:
    """Return the height in rem of the controls that appear with the reveal."""
    names = set(step.controls) - {"points", *step.list_enabled_controls(False)}
    labeled_count = len(names & _LABELED_CONTROLS) + (step.exhibit == "dimensions")
    labeled_count += step.scene.kind is Kind.SENTENCES and step.answer is not None
    return len(names - _LABELED_CONTROLS) * _CONTROL_HEIGHT + labeled_count * _LABELED_HEIGHT


def _estimate_chart_height(step: Step) -> float:
    """Return the height in rem of the chart of a class's responses to `step`."""
    if step.answer is None:
        return 0
    if options := step.answer.describe_input()[0]:
        wrap_count = sum(len(option) // _CHART_LINE_LENGTH for option in options)
        return (len(options) + 1) * _CHART_ROW_HEIGHT + wrap_count * _CHART_LINE_HEIGHT
    return _DOT_PLOTS_HEIGHT if step.answer.is_typed else 3 * _CHART_ROW_HEIGHT
