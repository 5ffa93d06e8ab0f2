"""How well the typing tree and its rules do."""

from rfviz import text
from rfviz.assess.typing.tool import Rule, Typing
from rfviz.present.wording import numbers


def finding(typing: Typing, noun: text.Noun) -> str:
    if not (n_columns := len(typing.root.columns)):
        return "No short tree tells these clusters apart"
    columns_place = f"{text.count(n_columns, 'column')} {'places' if n_columns == 1 else 'place'}"
    return f"{columns_place} {text.percent(typing.accuracy)} of {noun.many} in their cluster"


def about(typing: Typing) -> str:
    lacking = sorted(set(range(typing.k)) - {leaf.cluster for leaf, _ in typing.root.leaves})
    never = f" It never gives cluster {numbers(lacking)}." if lacking else ""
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
