import re
import subprocess

import numpy as np
import pandas as pd
import pytest

from rfviz.analysis import stages
from rfviz.assess.typing.tool import fit_typing
from rfviz.errors import InputError
from rfviz.present.deck import deck_pptx
from rfviz.present.summary import summarise
from rfviz.present.typing import preparation
from rfviz.table.frames import from_frame
from rfviz.table.labels import Labels
from rfviz.table.options import Derived
from tests.support import analyse, converted, customers, groups, needs_office

PLAN = '=it\'s "plan"'
ARSENIC = "As; DROP TABLE t --"


def fitted(frame, labels):
    table = from_frame(frame)
    rows = np.arange(len(frame))
    names = list(frame.columns)
    return fit_typing(table, names, rows, labels, Labels(table, {}), np.random.default_rng(0))


@pytest.fixture(scope="module")
def awkward():
    """Missing values, non-detects, codes, and names and levels with quotes and formula signs."""
    frame, truth = groups((70, 60, 50, 40))
    rng = np.random.default_rng(1)
    size = len(frame)
    plans = np.array(["=1+1", "O'Brien's", 'say "hi"', "+a", "@b"])
    frame[PLAN] = np.where(truth == 0, rng.choice(plans[:3], size), rng.choice(plans[3:], size))
    frame[ARSENIC] = np.where(truth == 1, "<5", rng.uniform(6, 90, size).round(1).astype(str))
    frame["member"] = np.where(truth == 2, "yes", "no")
    asked = [PLAN, ARSENIC, "member"]
    frame[asked] = frame[asked].mask(rng.random((size, 3)) < 0.05)
    analysis = analyse(frame, n_clusters=4, max_k=4, typing_columns=tuple(asked))
    tool = analysis.get(stages.typing)
    assert set(tool.root.columns) == set(asked)
    return analysis


@needs_office
def test_the_deck_renders_with_a_finding_on_every_slide(tmp_path):
    analysis = analyse(customers(), n_clusters=3, max_k=3)
    pdf = converted(tmp_path, "deck.pptx", deck_pptx(analysis), "pdf")
    words = subprocess.run(["pdftotext", pdf, "-"], check=True, capture_output=True).stdout
    pages = [" ".join(page.split()) for page in words.decode().split("\f")[:-1]]
    titles = [
        "900 customers",
        "Each dot is one of the customers",
        "The 3 clusters differ most in",
        *[r"\d+% of customers"] * 3,
        "“Churn: yes” runs from",
        r"places? [\d.]+% of customers in their cluster",
        "(?i)when the customers are resampled",
    ]
    assert len(pages) == len(titles)
    for title, page in zip(titles, pages, strict=True):
        assert re.search(title, page)


def test_every_row_gets_one_cluster_even_with_missing_values_and_unseen_levels():
    frame, truth = groups()
    tool = fitted(frame[["kind"]], truth)
    new = from_frame(pd.DataFrame({"kind": ["type a", "type b", "type c", "new", None], "x": 1}))
    typed = tool.root.predict(new, np.arange(5))
    assert typed[:3].tolist() == [0, 1, 2]
    assert typed[3] == typed[4] in (0, 1, 2)


def test_accuracy_is_measured_on_rows_that_were_held_back():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 50))).add_prefix("x")
    tool = fitted(noise, np.arange(200) % 2)
    assert not set(tool.test_rows) & set(tool.fitted_rows)
    assert tool.confusion.sum() == 60
    assert tool.accuracy < 0.68
    assert tool.rule(0) is None


def test_accuracy_grows_with_the_columns_allowed(awkward):
    curve = awkward.get(stages.typing_curve)
    assert len(curve) == 3
    assert curve.is_monotonic_increasing
    assert curve.iloc[0] < 0.7 < 0.85 < curve.iloc[-1]


def test_a_cards_rule_is_true_of_its_cluster():
    frame = groups()[0].drop(columns="kind")
    analysis = analyse(frame, n_clusters=3)
    labels = analysis.get(stages.clustering).labels
    for i, card in enumerate(summarise(analysis).clusters):
        rule = card.rule
        query = (
            card.rule_text.replace("is at least", ">=").replace("is under", "<").replace(",", "")
        )
        assert set(labels[frame.query(query).index]) == {i}
        assert rule.precision == 1
        assert rule.coverage > 0.85


def test_it_says_what_preparation_its_columns_need():
    total = Derived("total", "sum", ("v0", "v1"))
    analysis = analyse(groups()[0], n_clusters=3, derived=(total,), typing_columns=("total",))
    assert preparation(analysis).startswith("total must first be derived as in the analysis.")


def test_a_column_of_free_text_is_refused_by_name():
    frame = groups()[0].assign(note=[f"remark number {i}" for i in range(90)])
    with pytest.raises(InputError, match="“note” is neither"):
        analyse(frame, n_clusters=3, typing_columns=("note",)).get(stages.typing)
