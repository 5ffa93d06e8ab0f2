"""Questions, each with its picture and its answers."""

from collections.abc import Callable, Sequence

import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.present.figures.small import of_question
from rfviz.table.questions.question import Answer, Question


def cards(questions: Sequence[Question], give: Callable[[Answer], None]) -> None:
    places = st.columns(max(len(questions), 2)) if questions else []
    for i, (place, question) in enumerate(zip(places, questions, strict=False)):
        with place, st.container(border=True, gap="xsmall", height="stretch"):
            st.markdown(f":orange[:material/help:] **{ui.plain(question.asks)}**")
            st.html(of_question(question.picture))
            with st.container(horizontal=True, gap="xsmall"):
                for answer in question.answers:
                    key = f"answer {i} {question.asks} {answer.label}"
                    st.button(ui.plain(answer.label), key, on_click=give, args=(answer,))
            ui.notes(f"Until you answer, {question.meanwhile}.", question.otherwise)


def on_the_table(analysis: Analysis) -> None:
    """Draw the open questions, and the reader's doubts that no option could settle."""
    work = ui.workspace()

    def give(answer: Answer) -> None:
        if answer.reading:
            work.reread(**Answer.added(answer.reading, analysis.settings.read))
        else:
            work.update(**Answer.added(answer.settings, analysis.settings))
        work.reset_editor()

    table = analysis.get(stages.table)
    asked = {point.sentence for point in table.open_points}
    ui.warn([*(doubt for doubt in table.doubts if doubt not in asked), *table.unmatched])
    if not work.awaits_reshaping:
        cards(analysis.get(stages.questions), give)


def reminder(analysis: Analysis) -> None:
    """Repeat the open questions beside a result."""
    for question in analysis.get(stages.questions):
        with ui.bar(wrap=False):
            ui.flag(question.words, "help", width="stretch")
            ui.link("Data", "Answer on Data")
