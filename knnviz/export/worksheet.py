"""Printable worksheets and their answer key, each as one self-contained HTML file."""

import hashlib
from collections.abc import Callable, Sequence
from string.templatelib import Template

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.data.limits import MAX_VARIANTS
from knnviz.drawing.html import Html, render_html
from knnviz.lessons.practice.exercise import Exercise
from knnviz.lessons.practice.kinds import generate_exercise

# Letters only, so that no code is taken for a seed, and no vowels, so that none is a word.
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<style>
body {{ max-width: 180mm; margin: auto; font: 10.5pt/1.35 system-ui, sans-serif; color: #000; }}
section + section {{ break-before: page; }}
h1 {{ display: flex; justify-content: space-between; font-size: 14pt; }}
h1 small {{ font-size: 10.5pt; font-weight: 400; }}
article {{ display: flow-root; padding: 1mm 0; border-top: 1px solid #999; break-inside: avoid; }}
article > header {{ font-size: 8pt; }}
article > svg {{ float: right; width: 68mm; height: auto; margin-left: 5mm; }}
p {{ margin: 0 0 2mm; }}
table {{ margin-bottom: 3mm; border-collapse: collapse; }}
td {{ padding: 0 4mm 0 0; }}
tr:first-child {{ font-weight: 700; }}
</style>
{variants}
</html>
"""


def compute_set_code(seed: int, kinds: Sequence[str]) -> str:
    """Return the code that identifies a set's worksheets and its answer key.

    The seed itself would let a student generate the key. This is a hash of the first sheet's
    exercises, so it reveals nothing that a sheet doesn't.
    """
    return hash_exercises(_generate_exercises(seed, 0, kinds))


def hash_exercises(tasks: Sequence[Exercise]) -> str:
    """Return five letters that are a hash of the questions and data of `tasks`."""
    content = repr([(task.question, task.table or task.scene.points.X.tolist()) for task in tasks])
    digest = hashlib.sha256(content.encode()).digest()
    return "".join(_CODE_LETTERS[byte % len(_CODE_LETTERS)] for byte in digest[:5])


def render_worksheets(seed: int, variants: int, kinds: Sequence[str]) -> bytes:
    """Return an HTML file with one page of exercises of `kinds` for each of `variants`."""

    def render_question(task: Exercise) -> Template:
        rows = [t"<tr>{[t'<td>{cell}</td>' for cell in row]}</tr>" for row in task.table]
        figure = Html(task.figure(False) if task.figure else "")
        boxes = _join_lines([t"☐ {option}" for option in task.options] or [t"Answer: {'_' * 24}"])
        return t"{figure}<table>{rows}</table><p>{boxes}</p>"

    return _render_document(
        "kNN worksheet", f"Name: {'_' * 24}", seed, variants, kinds, render_question
    )


def render_answer_key(seed: int, variants: int, kinds: Sequence[str]) -> bytes:
    """Return an HTML file with the solutions to the worksheets of the same arguments."""

    def render_solution(task: Exercise) -> Template:
        *working, result = task.solution
        return t"<p>{_join_lines([*(t'{line}' for line in working), t'<b>{result}</b>'])}</p>"

    return _render_document(
        "kNN answer key", f"Seed {seed}", seed, variants, kinds, render_solution
    )


def _join_lines(lines: list[Template]) -> Html:
    return Html("<br>".join(map(render_html, lines)))


def _generate_exercises(seed: int, variant: int, kinds: Sequence[str]) -> list[Exercise]:
    # Far above the seeds of the Practice page, where students could look the answers up.
    return [generate_exercise(kind, 10**7 + seed * MAX_VARIANTS + variant) for kind in kinds]


def _render_document(
    title: str,
    aside: str,
    seed: int,
    variants: int,
    kinds: Sequence[str],
    render_body: Callable[[Exercise], Template],
) -> bytes:
    """Render UTF-8 HTML with a section per variant, calling `render_body` for each exercise."""
    code, sections = compute_set_code(seed, kinds), []
    for variant in range(variants):
        yield_to_scheduler()
        # A page can break before any exercise, so each one says where it belongs.
        articles = [
            t"<article><header>Set {code}, variant {variant + 1}</header>"
            t"<p><b>{number}.</b> {task.question}</p>{render_body(task)}</article>"
            for number, task in enumerate(_generate_exercises(seed, variant, kinds), 1)
        ]
        heading = t"<h1>{title}, variant {variant + 1} <small>{aside}</small></h1>"
        sections.append(render_html(t"<section>{heading}{articles}</section>"))
    return _PAGE.format(title=f"{title}, set {code}", variants="\n".join(sections)).encode()
