"""The typing tree's questions and rules, and how well they do."""

import numpy as np

from rfviz import text
from rfviz.assess.typing.questions import Question
from rfviz.assess.typing.tool import Rule, Typing
from rfviz.present.wording import BY_NUMBER, Who
from rfviz.table.table import BELOW

_LONGEST_LIST = 30  # letters
_MOST = 0.7  # of the rows in one cluster, so that guessing does well too


def condition(typing: Typing, question: Question, answer: bool = True) -> str:
    """Word an answer to a question, as in "Depth is under 12 m"."""
    column = typing.table[question.column]
    label = typing.label.bare(question.column)
    if question.relation == "in":
        chosen = [level for level in column.levels if (level in question.levels) == answer]
        others = [level for level in column.levels if (level in question.levels) != answer]
        if column.ordered and len(chosen) > (1 if len("".join(chosen)) > _LONGEST_LIST else 2):
            is_low = chosen[0] == column.levels[0]
            return f"{label} is " + (
                f"{chosen[-1]} or below" if is_low else f"{chosen[0]} or above"
            )
        if len(others) < len(chosen) > 2 or not chosen:
            return f"{label} is not {' or '.join(others)}"
        return f"{label} is {' or '.join(chosen)}"
    cut = question.cut
    under = (question.relation == "under") == answer
    measured = np.where(column.censored, np.nan, column.values)
    points = np.unique(measured[measured < cut if under else measured >= cut][:5_000])
    if (column.censored == BELOW).any() and not (measured < cut).any():
        return f"{label} is {'not ' if under else ''}detected"
    if len(points) == 1 and not column.censored.any():
        code = f"{points[0]:.10g}"
        return f"{label} is {dict(column.value_labels).get(code, code)}"
    number = f"{cut:,.10g}" if abs(cut) >= 1e4 else f"{cut:.10g}"
    return f"{label} is {'under' if under else 'at least'} {number} {column.unit}".strip()


def finding(typing: Typing, noun: text.Noun) -> str:
    if not (n_columns := len(typing.root.columns)):
        return "No short tree tells these clusters apart"
    columns_place = f"{text.count(n_columns, 'column')} {'places' if n_columns == 1 else 'place'}"
    words = f"{columns_place} {text.percent(typing.accuracy)} of {noun.many} in their cluster"
    largest = typing.confusion.sum(axis=1).max() / max(typing.confusion.sum(), 1)
    return words + f"; the largest alone holds {text.percent(largest)}" * bool(largest > _MOST)


def about(typing: Typing, who: Who = BY_NUMBER) -> str:
    lacking = sorted(set(range(typing.k)) - {leaf.cluster for leaf, _ in typing.root.leaves})
    never = f" It never gives {who(lacking)}." if lacking else ""
    return (
        f"Measured on {text.count(len(typing.test_rows), 'row')} that the tree was not fitted to. "
        f"For a missing value or a new level, the answer is no.{never}"
    )


def record(rule: Rule) -> str:
    return (
        f"Right for {text.percent(rule.precision)} of those it picks, and finds "
        f"{text.percent(rule.coverage)} of the cluster ({rule.n_both:,} of {rule.n_members:,} "
        "held back as a test)."
    )
