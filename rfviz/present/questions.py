"""The open questions, with the flags that answer them."""

from dataclasses import asdict
from typing import Any

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.present.command import flags_for
from rfviz.present.outputs import OpenQuestion, outputs_of
from rfviz.table.questions.question import Question


def with_flags(question: Question) -> OpenQuestion:
    flags = {a.label: flags_for(a.settings, a.reading) for a in question.answers}
    return OpenQuestion(question.words, next(iter(flags.values())), flags)


def on_the_table(analysis: Analysis) -> list[OpenQuestion]:
    return list(map(with_flags, analysis.get(stages.questions)))


def all_open(analysis: Analysis) -> list[OpenQuestion]:
    """Return the questions on the table, and then the field's on its findings."""
    return [*on_the_table(analysis), *outputs_of(analysis).questions()]


def as_json(questions: list[OpenQuestion]) -> list[dict[str, Any]]:
    return list(map(asdict, questions))


def as_lines(questions: list[OpenQuestion]) -> list[str]:
    lines = []
    for asked in questions:
        lines.append(f"{asked.question} To answer, add{':' if asked.answers else f' {asked.flag}'}")
        lines += [f"  {label}: {flag}" for label, flag in asked.answers.items()]
    return lines
