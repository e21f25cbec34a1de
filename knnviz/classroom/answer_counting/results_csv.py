"""Export a class's answer counts as CSV."""

from knnviz.classroom.answer_counting.rounds import Round
from knnviz.data.reading.escaping import escape_cell
from knnviz.export.tables import encode_csv, format_exact_number
from knnviz.lessons.markdown_parser import markdown_to_text


def build_results_csv(rounds: list[Round]) -> bytes:
    """Return a CSV file with the count of each answer in each of `rounds`. Points are omitted."""
    question_rounds = [round_ for round_ in rounds if round_.question.answer]
    ids = list(dict.fromkeys(round_.question.id for round_ in question_rounds))
    numbers = {round_.question.id: round_.question.number for round_ in question_rounds}
    playground_ids = [question_id for question_id in ids if not numbers[question_id]]
    numbers |= {question_id: f"P{n}" for n, question_id in enumerate(playground_ids, 1)}
    rows = [
        [
            numbers[round_.question.id],
            escape_cell(markdown_to_text(round_.question.text)),
            str(round_.number),
            escape_cell(label) if isinstance(label, str) else format_exact_number(label),
            "yes" if is_correct else "no",
            str(count),
        ]
        for round_ in sorted(question_rounds, key=lambda round_: ids.index(round_.question.id))
        if (answer := round_.question.answer)
        for label, is_correct, count in answer.tabulate_guesses(
            round_.guess_counts, round_.question.ranges
        )
    ]
    return encode_csv(["number", "question", "round", "answer", "right", "count"], rows)
