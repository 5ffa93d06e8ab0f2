"""What the documents say is true. The tables are simulated."""

import io

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

from benchmarks import claims
from rfviz.analysis import stages
from rfviz.errors import InputError
from rfviz.present import files, wave
from rfviz.present.document import Document
from rfviz.present.figures.style import colour
from rfviz.present.summary import summarise
from rfviz.table.matching import NewRows
from tests.support import analyse, groups, source

SCALE = np.array(["Never", "Rarely", "Sometimes", "Often", "Always"])


@pytest.fixture(scope="module")
def cards():
    rng = np.random.default_rng(0)
    group = np.arange(450) % 3
    buying = np.take([0.2, 1, 6], group) * rng.lognormal(0, 0.2, 450)
    return pd.DataFrame(
        {
            "CARDNUM": rng.choice(np.arange(700_000, 999_999), 450, replace=False),
            "TOTAL_PURCHASES": (100 * buying).round(2),
            "PURCHASES_TRX": rng.poisson(20 * buying),
            "Amount change": rng.uniform(0.4, 1.5, 450).round(3),
            "CASH_ADVANCE": (np.take([900, 40, 300], group) * rng.lognormal(0, 0.3, 450)).round(),
            "Tenure": (np.take([5, 20, 12], group) + rng.normal(size=450)).round(1),
            "Churn": np.where(churned := rng.random(450) < 0.6 - 0.25 * group, "Yes", "No"),
            "Churn score": (churned + rng.normal(0, 0.1, 450)).round(3),
            "Region code": rng.choice(["north", "south"], 450),
        }
    )


@pytest.mark.parametrize("k", [2, 3, 5])
def test_pandas_agrees_with_every_claim(cards, k):
    checked = claims.checks(analyse(cards, n_clusters=k))
    assert [check for check in checked if not check[1]] == []
    assert {"sizes", "median", "high or low", "amount", "bar", "cell"} <= {c[0] for c in checked}


def test_a_false_claim_is_caught(cards):
    run = claims.Run.of(analyse(cards, n_clusters=3))
    run.cluster = run.cluster % 3 + 1
    for kind in (claims.traits, claims.outcomes, claims.slides):
        assert not all(holds for _, holds, _ in kind(run))


def test_an_issued_number_and_a_score_of_the_outcome_form_no_clusters(cards):
    selection = analyse(cards).get(stages.selection)
    assert selection.roles["CARDNUM"] == "id"
    assert selection.reasons["Churn score"].words == "made from the outcome"


def test_only_an_amount_has_a_share_of_the_total_and_it_can_be_chosen(cards):
    analysis = analyse(cards, n_clusters=3)
    assert analysis.get(stages.accounts)["Amount change"].meaning == "rate"
    assert summarise(analysis).concentration.endswith("of Total purchases")
    chosen = analysis.with_settings(amount="CASH_ADVANCE")
    assert summarise(chosen).concentration.endswith("of Cash advance")
    with pytest.raises(InputError, match="“Churn” cannot be the amount"):
        summarise(analysis.with_settings(amount="Churn"))


def test_a_cluster_has_one_trait_from_each_family_and_one_is_highest(cards):
    clusters = summarise(analyse(cards, n_clusters=3)).clusters
    for card in clusters:
        assert len({"TOTAL_PURCHASES", "PURCHASES_TRX"} & {t.column for t in card.traits}) < 2
    labels = [trait.label for card in clusters for trait in card.traits]
    assert labels.count("high Cash advance") == 1


def test_a_name_that_was_typed_replaces_the_number(cards):
    analysis = analyse(cards, n_clusters=3)
    richest = int(np.argmax(analysis.get(stages.amount).shares_of_total))
    summary = summarise(analysis.annotated("names", richest, "Big spenders"))
    assert "Big spenders" in summary.concentration
    assert "cluster" not in summary.concentration


def test_a_trait_of_a_scale_names_what_the_cluster_has_more_of():
    frame, group = groups((90, 60))
    rng = np.random.default_rng(0)
    shares = [[0, 0, 0.6, 0.2, 0.2], [0.2, 0.2, 0.6, 0, 0]]
    frame = frame[["v0", "v1"]].assign(pop=[rng.choice(SCALE, p=shares[g]) for g in group])
    clusters = summarise(analyse(frame, n_clusters=2)).clusters
    said = [trait for card in clusters for trait in card.traits if trait.column == "pop"]
    assert [trait.label for trait in said] == ["pop: above Sometimes", "pop: at most Sometimes"]
    assert (said[0].others, said[1].own) == ("0%", "100%")


def test_those_who_reject_a_brand_are_told_by_the_bottom_boxes():
    frame, group = groups((90, 60))
    rng = np.random.default_rng(0)
    frame["uses"] = SCALE[np.where(group, rng.integers(3, size=150), rng.integers(2, 5, 150))]
    summary = summarise(analyse(frame, n_clusters=2, roles={"uses": "describe"}))
    rejecters = [card.size for card in summary.clusters].index(60)
    assert [o.label for o in summary.outcomes_of(rejecters)] == ["uses: Never or Rarely"]


def test_a_column_with_a_wild_value_has_a_median_and_no_mean():
    frame, group = groups()
    frame["tempo"] = 100.5 + 20 * group + np.arange(90) % 9
    frame.loc[0, "tempo"] = 123_456_789
    analysis = analyse(frame, n_clusters=3, roles={"tempo": "describe"})
    assert Document(analysis, "report").differences(["tempo"])["Column"].tolist() == [
        "tempo, median"
    ]
    assert analysis.get(stages.outcomes) == []


def test_a_columns_test_stands_on_its_first_line_only():
    analysis = analyse(groups()[0], n_clusters=3, roles={"kind": "describe"})
    tests = Document(analysis, "report").differences(["kind"])["Test"].tolist()
    assert tests == ["differs, q < 0.001", "", ""]


def test_of_markers_that_all_separate_the_largest_ratios_lead():
    rng = np.random.default_rng(0)
    ratios = np.concatenate([np.tile([1.3, 1 / 1.3], 25), [100, 0.01]])
    values = 1_000 * ratios ** (np.arange(40) % 2)[:, None] * rng.lognormal(0, 0.01, (40, 52))
    analysis = analyse(pd.DataFrame(values.round(2)).add_prefix("m"), n_clusters=2, field="general")
    assert set(analysis.get(stages.markers).table["column"][:2]) == {"m50", "m51"}


def test_the_next_wave_has_a_from_to_table_a_test_and_slides(cards):
    later = cards.copy()
    later.iloc[0:90:3, 1:] = cards.iloc[1:90:3, 1:].to_numpy()
    analysis = analyse(cards, n_clusters=3).with_new_rows(NewRows(source(later, "later.csv")))
    shift = analysis.get(stages.shift)
    assert sorted(shift.from_to[shift.from_to > 0]) == [30, 120, 150, 150]
    assert shift.p == pytest.approx(4.3204630578e-08)  # McNemar's, since two clusters are involved
    assert wave.moves(analysis).columns[0] == "CARDNUM"
    slides = Presentation(io.BytesIO(wave.deck(analysis))).slides
    assert slides[0].shapes.title.text.startswith("The shares have shifted (p < 0.001)")
    assert slides[1].shapes.title.text.endswith("seen before, 30 changed cluster")


def test_the_deck_has_the_map_and_keeps_stability_figures_for_the_notes(cards):
    deck = files.content("deck.pptx", analyse(cards, n_clusters=3))
    _, on_the_map, _, card, *_ = Presentation(io.BytesIO(deck)).slides
    plot = next(shape.chart.plots[0] for shape in on_the_map.shapes if shape.has_chart)
    assert [len(series.values) for series in plot.series] == [150] * 3
    assert "stable" in card.notes_slide.notes_text_frame.text
    assert not any("stable" in shape.text for shape in card.shapes if shape.has_text_frame)


def test_a_high_number_in_a_ranking_is_not_called_high():
    frame, group = groups((60, 40))
    frame["v0"] += np.random.default_rng(0).normal(0, 3, 100)
    frame = frame[["v0"]].assign(**{"Rank of tea": 1 + 3 * group + np.arange(100) % 3})
    first = summarise(analyse(frame, n_clusters=2)).clusters[0]
    assert "Rank of tea: nearer first place" in [trait.label for trait in first.traits]


def test_standard_scores_have_no_ratio():
    frame = groups((30, 20), 45)[0].drop(columns="kind")
    analysis = analyse(frame - 21, n_clusters=2, field="general")
    assert analysis.get(stages.markers).table["ratio"].isna().all()


def test_a_stray_number_does_not_turn_bands_into_numbers():
    ages = [*np.tile(["18-29", "30-44", "45-60", "> 60"], 60), "500"]
    column = analyse(pd.DataFrame({"age": ages, "x": 1.5})).get(stages.table)["age"]
    assert (column.kind, "18-29" in column.levels) == ("category", True)


def test_where_all_medians_are_the_same_the_slide_compares_shares():
    frame, group = groups((100, 50), 2)
    is_rude = group * (np.cumsum(group) <= 20)
    frame = frame.drop(columns="kind").assign(rude=is_rude * (1 + np.arange(150) % 2))
    deck = Presentation(io.BytesIO(files.content("deck.pptx", analyse(frame, n_clusters=2))))
    table = next(shape.table for shape in deck.slides[2].shapes if shape.has_table)
    assert [cell.text for cell in list(table.rows)[-1].cells] == ["rude: above 0", "0%", "40%"]


def test_the_longest_series_of_a_chart_comes_first_and_keeps_its_colour():
    analysis = analyse(groups((40, 30, 20))[0], n_clusters=3)
    analysis = analysis.split(0)  # the first is then no longer the largest
    slide = Presentation(io.BytesIO(files.content("deck.pptx", analysis))).slides[1]
    series = list(next(shape.chart for shape in slide.shapes if shape.has_chart).plots[0].series)
    assert series[0].name.startswith("2. ")
    assert f"#{series[0].marker.format.fill.fore_color.rgb}" == colour(1).upper()


def test_a_figure_on_few_answers_has_its_base_and_a_handful_make_no_trait():
    frame, group = groups((100, 60))
    asked = (group == 0) | (np.arange(160) < 9)
    frame["visits"] = np.where(asked, 50 * group + np.arange(160) % 9 + 0.5, np.nan)
    analysis = analyse(frame, n_clusters=2, roles={"visits": "use"})
    summary, base = summarise(analysis), f"n = {(asked & (group == 1)).sum()}"
    assert "visits" not in [trait.column for card in summary.clusters for trait in card.traits]
    assert summary.typical.loc["visits", 1].endswith(base)
    table = Document(analysis, "workbook").differences(["visits"])
    assert table.iloc[-1, :3].tolist() == ["visits: base", "n = 100", base]


def test_a_recoded_outcome_is_shown_once_and_an_echo_is_no_evidence():
    frame, group = groups((90, 60))
    rng = np.random.default_rng(0)
    plan = np.where(rng.random(150) < 0.15 + 0.6 * group, "Gold", rng.choice(["A", "B"], 150))
    frame = frame.assign(plan=plan, tier=np.where(plan == "Gold", "Gold", "Other"))
    frame["echo"] = (frame["v0"] + rng.normal(0, 0.5, 150)).round(2)
    roles = dict.fromkeys(["plan", "tier", "echo"], "describe")
    analysis = analyse(frame, n_clusters=2, roles=roles)
    echoes = {outcome.column: outcome.echoes for outcome in summarise(analysis).outcomes}
    assert echoes in ({"echo": "v0", "plan": ""}, {"echo": "v0", "tier": ""})
    slides = Presentation(io.BytesIO(files.content("deck.pptx", analysis))).slides
    words = " ".join(x.text for slide in slides for x in slide.shapes if x.has_text_frame)
    assert words.count("goes closely with v0") == words.count("did not shape the clusters") == 1


def test_in_a_wide_table_grades_are_described_and_a_class_that_one_column_parts_is_tested():
    frame, _ = groups((50, 40), n_columns=60)
    frame = frame.assign(Stage=np.arange(90) % 4 + 1)
    analysis = analyse(frame, n_clusters=2)
    assert analysis.get(stages.selection).named("describe") == ["kind", "Stage"]
    assert [outcome.column for outcome in summarise(analysis).outcomes] == ["kind"]


def test_of_perfect_markers_the_clearest_leads_whatever_its_level():
    frame, group = groups((30, 30), n_columns=3)
    rng = np.random.default_rng(0)
    frame["faint"] = 1 + 3 * group + rng.uniform(-0.9, 0.9, 60)
    frame["clear"] = 500 + 30 * group + rng.uniform(-0.9, 0.9, 60)
    assert analyse(frame.drop(columns="kind")).get(stages.profiles).shaping[0] == "clear"


def test_the_headline_and_its_slide_have_the_columns_of_the_largest_effect():
    rng = np.random.default_rng(0)
    group = np.arange(400) % 4
    noise = rng.normal(0, 1, (400, 14)) * [0.3, 0.9, *[1.4] * 12]
    frame = pd.DataFrame(50 + 3 * group[:, None] + noise).add_prefix("v")
    # A perfect difference, though one that sets no single cluster apart.
    frame["phone"] = np.where(group % 2, "yes", "no")
    analysis = analyse(frame, n_clusters=4)
    table = analysis.get(stages.differences).table
    assert table["column"].unique()[:3].tolist() == ["phone", "v0", "v1"]
    headline = "The 4 clusters differ most in phone, v0 and v1."
    assert summarise(analysis).differences == headline
    slides = Presentation(io.BytesIO(files.content("deck.pptx", analysis))).slides
    slide = next(one for one in slides if one.shapes.title.text.startswith(headline[:-1]))
    rows = next(shape.table.rows for shape in slide.shapes if shape.has_table)
    assert {"phone", "v0", "v1"} <= {row.cells[0].text for row in rows}
