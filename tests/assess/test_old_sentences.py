"""Releases 0.1 and 0.2 saved the verdict and the suggestion as sentences. Each is read back."""

import re

import msgspec
import pytest

from rfviz.analysis.project import old_sentences
from rfviz.assess.structure.suggestion import Suggestion
from rfviz.assess.structure.verdict import Structure
from rfviz.present.wording import number_of_clusters, verdict

NAME = "Each of the {pH} counts once. With only 3 rows have 2 separate peaks"  # an awkward column
NULLS = "in 15 simulated tables that are like this one but have a single group"
CLOSE = " This is a close call."
SENTENCES = {
    "groups": "The rows fall into distinct groups.",
    "continuum": "The rows form a continuum, which can be cut into segments.",
    "none": "No structure was found in these rows.",
}
EVIDENCE = [
    ("groups", f"At their best cut, the rows separate 26.4 times as clearly as {NULLS}."),
    ("groups", "Gaps with few or no rows in them part the rows into 13 groups."),
    ("groups", f"Along a main trend, the rows fall into two more clearly than {NULLS}."),
    ("groups", f"The values of {NAME} have 4 separate peaks."),
    ("continuum", f"The columns are related, but the rows separate no more clearly than {NULLS}."),
    (
        "none",
        "The columns look unrelated, and none splits into groups by itself. Check the roles, or "
        "add columns that bear on the groups you expect.",
    ),
]
BY_WELL = " Each of the bore holes counts once, however often it was sampled."
ENDINGS = [
    "",
    " Judged on samples of 400 rows.",
    f" Judged on samples of 400 rows.{BY_WELL}",
    " With only 45 rows, take this as a hint.",
    f"{BY_WELL} With only 12 bore holes, take this as a hint.",
]
GUIDED = f"These clusters were guided by {NAME}, so no verdict is given."
ERRORS = "On rows that they did not see, the trees get {} wrong, against 50% for guessing."
REASONS = [
    "Real gaps part the rows into 3 groups.",
    "Real gaps part the rows into 3 groups or more.",
    "If faint gaps count too, there are 3 groups.",
    "If only the plainest gaps count, there are 3 groups.",
    "After 3 clusters, the rows are much harder to cut once more.",
    "Along a main trend, the rows fall into two.",
    "No number is the true one here. Among the small ones, 3 cuts most cleanly.",
    "The forests cut most cleanly into 3.",
    "The forests cut most cleanly into 3 in some trials.",
    "The guided forests cut most cleanly into 3.",
]


def reworded(words):
    """As it is said today. What 0.2 called a gap need not be empty."""
    for old, new in {
        "(Gaps with .* them|Real gaps) part the rows into (\\d+) groups( or more)?": (
            r"A search for thin places finds \2\3 sets of rows"
        ),
        "After 3 clusters.*": "The rows come apart more easily into 3 than into more.",
        "No number is.*": "Of the small numbers, 3 cuts the rows most cleanly.",
    }.items():
        words = re.sub(old, new, words)
    return words


def read_back(kind, sentence, evidence, **more):
    saved = {"verdict": kind, "sentence": sentence, "evidence": evidence, **more}
    return msgspec.convert(old_sentences.structure_facts(saved), Structure)


def suggestion_of(reason, **more):
    saved = {"k": 3, "reason": reason, "gaps": {"2": 0.1, "3": 0.5}, **more}
    return msgspec.convert(old_sentences.suggestion_facts(saved), Suggestion, str_keys=True)


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(("kind", "evidence"), EVIDENCE)
def test_a_verdict_reads_as_it_did(kind, evidence, ending):
    found = read_back(kind, SENTENCES[kind] + CLOSE, evidence + ending, close=True, valley=2.5)
    assert (found.verdict, found.close) == (kind, True)
    assert verdict.evidence(found) == reworded(evidence) + ending


def test_a_narrow_verdict_of_release_0_1_is_a_close_call():
    sentence = "The rows fall into distinct groups, though only narrowly."
    found = read_back("groups", sentence, f"{EVIDENCE[0][1]} Judged on a sample of 400 rows.")
    assert (found.close, found.separation, found.n_judged) == (True, 26.4, 400)
    assert found.is_sampled


@pytest.mark.parametrize("error", ["0%", "under 0.1%", "0.4%", "12%", "over 99.9%", "100%"])
def test_a_guided_verdict_reads_as_it_did(error):
    useless = f"{NAME} cannot be predicted from the other columns, so these clusters say nothing"
    trained = f"The forests were trained on {NAME}."
    for sentence, evidence in (
        (GUIDED, f"{ERRORS.format(error)} Agreement with {NAME} is no evidence of groups."),
        (GUIDED, f"{trained} Agreement with it is no evidence of groups."),
        (f"{useless} about it.", ERRORS.format(error)),
    ):
        found = read_back(None, sentence, evidence)
        assert (verdict.sentence(found), verdict.evidence(found)) == (sentence, evidence)


@pytest.mark.parametrize("reason", REASONS)
def test_a_suggestion_reads_as_it_did(reason):
    found = suggestion_of(reason, others={"7": reason.replace("3", "7")}, close=True)
    assert number_of_clusters.shortlist(found) == {
        "Suggested: 3": reworded(reason) + CLOSE,
        "Finer: 7": reworded(reason).replace("3", "7"),
    }
    assert found.eigengaps == {2: 0.1, 3: 0.5}


def test_the_peaks_of_release_0_1_may_outnumber_its_suggestion():
    reason = f"There are 5 separate peaks in {NAME}."
    assert number_of_clusters.reason(suggestion_of(reason)) == reason
