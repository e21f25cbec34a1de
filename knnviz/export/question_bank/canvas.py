"""Writes a question bank as a QTI 1.2 package: a Canvas quiz with one group for each kind."""

import io
from string.templatelib import Template
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from knnviz.drawing.html import render_html
from knnviz.export.question_bank.questions import Question, build_question, render_paragraph
from knnviz.export.question_bank.variants import Bank
from knnviz.fast.sweep import ProgressCallback
from knnviz.lessons.practice.kinds import TITLES

_XML_DECLARATION = t'<?xml version="1.0" encoding="UTF-8"?>\n'
_QUIZ_PATH = "quiz.xml"
_PICK_ONE = (
    t"<selection_ordering><selection><selection_number>1</selection_number><selection_extension>"
    t"<points_per_item>1</points_per_item></selection_extension></selection></selection_ordering>"
)
_FULL_SCORE = t'<setvar action="Set" varname="SCORE">100</setvar>'


def write_canvas_package(bank: Bank, progress: ProgressCallback) -> bytes:
    """Return `bank` as a ZIP file, calling `progress` with the fraction that is done."""
    output, quiz, code = io.BytesIO(), io.BytesIO(), bank.compute_code()
    # Canvas updates what it has already imported under the same identifier.
    quiz_id, figure_paths = f"knn_{code}", []

    def write_line(template: Template) -> None:
        quiz.write(f"{render_html(template)}\n".encode())

    with ZipFile(output, "w") as package:

        def add_file(path: str, content: bytes | str) -> None:
            package.writestr(ZipInfo(path), content, ZIP_DEFLATED)  # With a constant timestamp.

        write_line(
            t'{_XML_DECLARATION}<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">'
            t'<assessment ident="{quiz_id}" title="kNN bank {code}"><section ident="root_section">'
        )
        for kind in bank.kinds:
            write_line(t'<section ident="{quiz_id}_{kind}" title="{TITLES[kind]}">{_PICK_ONE}')
            for number, exercise in enumerate(bank.generate_variants(kind, progress), 1):
                item_id = f"{quiz_id}_{kind}_{number:03}"
                path = f"{quiz_id}/{item_id}.svg"
                question = build_question(exercise, f"%24IMS-CC-FILEBASE%24/{path}")
                if question.figure_svg:
                    add_file(path, question.figure_svg)
                    figure_paths.append(path)
                write_line(_render_item(item_id, f"{TITLES[kind]} {number:03}", question))
            write_line(t"</section>")
        write_line(t"</section></assessment></questestinterop>")
        add_file(_QUIZ_PATH, quiz.getvalue())
        add_file("imsmanifest.xml", render_html(_render_manifest(quiz_id, figure_paths)))
    return output.getvalue()


def _render_manifest(quiz_id: str, figure_paths: list[str]) -> Template:
    figures = [
        t'<resource identifier="{path.split("/")[-1]}" type="webcontent" href="{path}">'
        t'<file href="{path}"/></resource>\n'
        for path in figure_paths
    ]
    return (
        t'{_XML_DECLARATION}<manifest identifier="{quiz_id}_manifest" '
        t'xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"><metadata>'
        t"<schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata>"
        t'<organizations/><resources>\n<resource identifier="{quiz_id}" type="imsqti_xmlv1p2">'
        t'<file href="{_QUIZ_PATH}"/></resource>\n{figures}</resources></manifest>\n'
    )


def _render_item(item_id: str, title: str, question: Question) -> Template:
    """Return the item for `question`. Canvas recognizes general feedback by its identifier."""
    feedback = {"general_fb": question.solution_html}
    if question.choices:
        is_single = question.correct_choice_count == 1
        question_type = "multiple_choice_question" if is_single else "multiple_answers_question"
        response, conditions = _render_choices(question)
        feedback |= {
            f"{number}_fb": render_paragraph(choice.hint)
            for number, choice in enumerate(question.choices, 1)
            if choice.hint
        }
    else:
        question_type = "numerical_question"
        response, conditions = _render_intervals(question)
        feedback["general_incorrect_fb"] = _render_mistakes(question)
    fields = [
        t"<qtimetadatafield><fieldlabel>{label}</fieldlabel><fieldentry>{entry}</fieldentry>"
        t"</qtimetadatafield>"
        for label, entry in (("question_type", question_type), ("points_possible", 1))
    ]
    feedback_elements = [
        t'<itemfeedback ident="{name}"><flow_mat>{_render_material(html)}</flow_mat>'
        t"</itemfeedback>\n"
        for name, html in feedback.items()
    ]
    return (
        t'<item ident="{item_id}" title="{title}">'
        t"<itemmetadata><qtimetadata>{fields}</qtimetadata></itemmetadata>\n"
        t"<presentation>{_render_material(question.text_html)}\n{response}</presentation>\n"
        t'<resprocessing><outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" '
        t'vartype="Decimal"/></outcomes>\n{_render_feedback_condition(t"<other/>", "general_fb")}'
        t"{conditions}</resprocessing>\n{feedback_elements}</item>"
    )


def _render_material(html: str) -> Template:
    return t'<material><mattext texttype="text/html">{html}</mattext></material>'


def _render_feedback_condition(test: Template, feedback_id: str) -> Template:
    return (
        t'<respcondition continue="Yes"><conditionvar>{test}</conditionvar>'
        t'<displayfeedback feedbacktype="Response" linkrefid="{feedback_id}"/></respcondition>\n'
    )


def _render_score_condition(test: Template) -> Template:
    return (
        t'<respcondition continue="No"><conditionvar>{test}</conditionvar>{_FULL_SCORE}'
        t"</respcondition>\n"
    )


def _render_choices(question: Question) -> tuple[Template, list[Template]]:
    """Return the response element and the response conditions for `question.choices`."""
    is_single = question.correct_choice_count == 1
    labels, conditions, score_tests = [], [], []
    for number, (text, is_correct, hint) in enumerate(question.choices, 1):
        material = t'<material><mattext texttype="text/plain">{text}</mattext></material>'
        labels.append(t'<response_label ident="{number}">{material}</response_label>')
        test = t'<varequal respident="response1">{number}</varequal>'
        if hint:
            conditions.append(_render_feedback_condition(test, f"{number}_fb"))
        if is_correct or not is_single:
            score_tests.append(test if is_correct else t"<not>{test}</not>")
    score_test = score_tests[0] if is_single else t"<and>{score_tests}</and>"
    response = (
        t'<response_lid ident="response1" rcardinality="{"Single" if is_single else "Multiple"}">'
        t"<render_choice>{labels}</render_choice></response_lid>"
    )
    return response, [*conditions, _render_score_condition(score_test)]


def _render_intervals(question: Question) -> tuple[Template, list[Template]]:
    """Return the response element and the response conditions for a numerical `question`.

    Canvas imports every numerical condition as a correct answer, so the mistakes must have none.
    """
    response = (
        t'<response_str ident="response1" rcardinality="Single"><render_fib fibtype="Decimal">'
        t'<response_label ident="answer1"/></render_fib></response_str>'
    )
    conditions = [
        _render_score_condition(
            t'<or><varequal respident="response1">{value:.10g}</varequal><and>'
            t'<vargte respident="response1">{value - tolerance:.10g}</vargte>'
            t'<varlte respident="response1">{value + tolerance:.10g}</varlte></and></or>'
        )
        for value, tolerance, _ in question.correct_intervals
    ]
    return response, [*conditions, _render_feedback_condition(t"<other/>", "general_incorrect_fb")]


def _render_mistakes(question: Question) -> str:
    """Return HTML with the default hint, and a list of the wrong numbers with their hints."""
    items = [t"<li>If you answered {value:g}: {hint}</li>" for value, hint in question.mistakes]
    return str(render_html(t"<p>{question.default_hint}</p><ul>{items}</ul>"))
