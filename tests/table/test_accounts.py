"""What each column is, and what is asked about it. All the tables are simulated."""

import shlex

import numpy as np
import pandas as pd
import pytest

from rfviz.analysis import stages
from rfviz.cli import arguments, commands
from rfviz.errors import InputError
from rfviz.present import questions
from rfviz.present.summary import summarise
from rfviz.table.matching import NewRows
from rfviz.table.options import ReadOptions
from rfviz.table.questions.question import Answer
from tests.support import analyse, customers, groups, source, survey

N = 240
GERMAN = [
    "Trifft gar nicht zu",
    "Trifft eher nicht zu",
    "Teils teils",
    "Trifft eher zu",
    "Trifft zu",
]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def meanings(frame, **settings):
    return {n: a.meaning for n, a in analyse(frame, **settings).get(stages.accounts).items()}


def used(analysis):
    return analysis.get(stages.selection).named("use")


def items(rng, words, n_items=8, n_rows=N, signs=(1, 1, -1)):
    trait = rng.normal(0.3, size=n_rows)
    cuts = np.linspace(-1.2, 1.2, len(words) - 1)
    answers = (trait * signs[j % len(signs)] + rng.normal(0, 0.7, n_rows) for j in range(n_items))
    return pd.DataFrame(
        {f"F {j}": np.take(words, np.digitize(x, cuts)) for j, x in enumerate(answers)}
    )


def test_each_kind_of_column_gets_its_meaning(rng):
    columns = {
        "Customer": ("identifier", [f"C{i}" for i in range(N)]),
        "Height (cm)": ("measurement", rng.normal(170, 9, N).round(1)),
        "Children": ("count", rng.poisson(1, N)),
        "Spend": ("amount", rng.lognormal(5, 1, N).round(2)),
        "Purchases frequency": ("rate", rng.random(N).round(2)),
        "Tax revenue (%)": ("rate", rng.normal(20, 2, N).round(1)),
        "Liking": ("scale", rng.integers(1, 6, N)),
        "Owner": ("yes or no", rng.choice(["yes", "no"], N)),
        "Plan": ("category", rng.choice(["red", "green", "blue"], N)),
        "City": ("place", rng.choice(["Oslo", "Rome", "Bern"], N)),
        "Seen": ("date", pd.date_range("2024-01-01", periods=N)),
        "Plate": ("batch", rng.choice(["p", "q"], N)),
        "Contact": (
            "code",
            [f"+{rng.choice([1202555, 44770090])}{i:04d}" for i in rng.permutation(N)],
        ),
        "Churn": ("outcome", rng.integers(2, size=N)),
    }
    frame = pd.DataFrame({name: values for name, (_, values) in columns.items()})
    assert meanings(frame) == {name: meaning for name, (meaning, _) in columns.items()}


def test_a_column_like_its_neighbours_is_not_singled_out_by_its_name(rng):
    metals = pd.DataFrame(
        rng.lognormal(4, 0.7, (N, 5)).round(), columns=["Pb", "Zn", "Cd", "Sn", "Heat code"]
    )
    rated = items(rng, range(1, 6), 6).set_axis(
        ["Pay", "Target", "Batch", "Progress", "Income", "Id"], axis=1
    )
    for frame in (metals, rated):
        assert used(analyse(frame)) == list(frame)
        assert analyse(frame).get(stages.questions) == []


def test_the_analyst_comes_before_the_field_and_the_field_before_the_general_rule(rng):
    frame = pd.DataFrame(rng.lognormal(3, 0.5, (40, 3)).round(1), columns=["Ca", "SO4", "HCO3"])
    frame["Cl"] = np.arange(40) + 1
    assert meanings(frame, field="general")["Cl"] == "identifier"
    assert meanings(frame, field="water")["Cl"] == "measurement"
    chosen = analyse(frame, field="water", meanings={"Cl": "code"})
    assert chosen.get(stages.accounts)["Cl"].evidence == "your choice"
    assert used(chosen) == ["Ca", "SO4", "HCO3"]
    with pytest.raises(InputError, match="“kind” cannot be a count"):
        meanings(groups()[0], meanings={"kind": "count"})


@pytest.mark.parametrize("signs", [(1,), (1, 1, -1)])
def test_a_batterys_order_follows_from_how_the_answers_go_together(rng, signs):
    analysis = analyse(items(rng, GERMAN, n_rows=600, signs=signs))
    assert {(c.ordered, c.levels) for c in analysis.get(stages.table).columns} == {
        (True, tuple(GERMAN))
    }
    assert (analysis.get(stages.field).name, analysis.get(stages.questions)) == ("survey", [])


def test_unrelated_choices_are_given_no_order_and_are_asked_about_once(rng):
    frame = pd.DataFrame(rng.choice(["rot", "gruen", "blau", "gelb"], (N, 6))).add_prefix("F ")
    assert not any(column.ordered for column in analyse(frame).get(stages.table).columns)
    assert len(analyse(frame).get(stages.questions)) == 1


def test_a_survey_is_clustered_on_its_battery_and_a_signed_scale_is_ordered(rng):
    liking = ["Loathe it!-2", "-1", "0", "+1", "Adore it!+2"]
    frame = items(rng, ["No", "Yes"]).assign(
        Liking=rng.choice(liking, N), Age=rng.integers(18, 70, N), Gender=rng.choice(["F", "M"], N)
    )
    analysis = analyse(frame)
    assert used(analysis) == list(frame)[:8]
    assert analysis.get(stages.table)["Liking"].levels == tuple(liking)


@pytest.mark.parametrize(
    "records",
    [
        ["_gps_precision", "_gps_altitude", "_submission_time"],
        ["redcap_repeat_instance", "bloods_complete"],
        ["Last page", "Seed"],
    ],
)
def test_a_tools_own_records_form_no_clusters(rng, records):
    frame = groups()[0]
    assert used(analyse(frame.assign(**{n: rng.integers(900, size=90) for n in records}))) == list(
        frame
    )


def test_a_follow_up_time_and_its_event_are_an_outcome_without_a_mean(rng):
    frame, truth = groups()
    followed = frame.assign(
        OS_MONTHS=rng.integers(1, 30, 90) * (1 + truth), OS_STATUS=rng.integers(2, size=90)
    )
    analysis = analyse(followed, roles={"OS_MONTHS": "describe"})
    assert used(analysis) == list(frame)
    assert "OS_MONTHS" not in analysis.get(stages.differences).tests.index
    assert used(analyse(followed, survival=())) == list(followed)
    with pytest.raises(InputError, match="Survival takes a column of times"):
        analyse(followed, survival=("kind", "v0")).get(stages.selection)


def replicated(rng, heading="MouseID", stem="{}"):
    values = np.repeat(rng.normal(size=(20, 12)), 6, axis=0) + rng.normal(0, 0.1, (120, 12))
    ids = [f"{stem.format(700 + i // 6)}_{i % 6 + 1}" for i in range(120)]
    return (
        pd.DataFrame(values.round(3))
        .add_prefix("p")
        .assign(**{heading: ids})[[heading, *(f"p{j}" for j in range(12))]]
    )


def test_replicates_that_only_their_ids_show_count_once(rng):
    frame = replicated(rng)
    analysis = analyse(frame)
    assert analysis.get(stages.site_groups).count == 20
    assert (analysis.get(stages.verdict).verdict, analysis.get(stages.questions)) == ("none", [])
    assert analyse(frame, replicates="").get(stages.verdict).verdict == "groups"


def districts(rng):
    names = [f"District {chr(65 + i // 5)}{i}" for i in range(30)]
    values = pd.DataFrame(rng.integers(2_000, 90_000, (30, 4)), names, list("abcd"))
    return values.rename_axis("Area")


def test_totals_are_found_by_their_sums_whatever_they_are_called(rng):
    leaves = districts(rng)
    north, south = leaves[:12], leaves[12:]
    sums = {
        name: part.sum().to_frame(name).T
        for name, part in {"Nord": north, "Sud": south, "Pays": leaves}.items()
    }
    frame = pd.concat([sums["Pays"], north, sums["Nord"], south, sums["Sud"]]).rename_axis("Area")
    analysis = analyse(frame.reset_index())
    assert analysis.get(stages.row_names).tolist() == list(leaves.index)
    assert len(analysis.with_settings(keep_qc_rows=True).get(stages.row_names)) == 33
    assert len(analyse(leaves.reset_index()).get(stages.row_names)) == 30


def test_a_yearbook_keeps_its_names_and_loses_its_years_headings_and_averages(rng):
    leaves = districts(rng)
    rows = [["", "", *leaves], ["Rank", "District", *["(t)"] * 4], ["", "", 2022, 2022, 2022, 2021]]
    rows += [
        ["", "UPPER BAND", *[""] * 4],
        *([i + 1, name, *leaves.loc[name]] for i, name in enumerate(leaves.index)),
    ]
    frame = pd.DataFrame([*rows, ["", "Whole country", *leaves.mean().round()]], dtype=object)
    analysis = analyse(frame[1:].set_axis(rows[0], axis=1))
    assert list(analysis.get(stages.table).by_name) == ["Rank", "District", *leaves]
    assert analysis.get(stages.row_names).tolist() == list(leaves.index)


def in_doubt(rng):
    base = groups((100, 80, 60))[0]
    return {
        "a date": base.assign(joined=rng.integers(44_000, 45_000, N)),
        "follow-up": base.assign(time=rng.integers(1, 900, N), status=rng.integers(2, size=N)),
        "share their answers": items(rng, ["Nie", "Manchmal", "Immer"]),
        "a code for": base.assign(dose=[*rng.integers(1, 30, N - 2), 99, 99]),
        "“None”": base.assign(children=rng.choice(["None", "1", "2"], N)),
        "01/02": base.assign(seen=rng.choice(["01/02/2024", "03/04/2024"], N)),
        "want to group": base.assign(**{"Patient ID": rng.integers(100, 160, N)}),
        "an outcome": base.assign(
            who=[f"C{i}" for i in range(N)], Stays=rng.choice(["yes", "no"], N)
        ),
        "values of card": base.assign(
            card=[f"K-{i}" for i in rng.integers(90, size=N)],
            day=pd.date_range("2024-01-01", periods=N),
        ),
        "not recorded": base.join(
            pd.DataFrame(
                rng.integers(1, [3, 6, 9, 14], (N, 4)) * (np.arange(N) % 9 > 0)[:, None]
            ).add_prefix("q")
        ),
        "want to compare": pd.DataFrame(rng.lognormal(size=(60, 6)), columns=range(2015, 2021))
        .set_axis(
            pd.Index(
                [
                    f"{unit},{chr(65 + i % 26)}{chr(66 + i // 26)}"
                    for unit in ("EUR", "PCH")
                    for i in range(30)
                ],
                name="unit,geo\\time",
            )
        )
        .reset_index(),
        "no answer": pd.concat(
            [
                items(rng, [f"Ei {w}", f"Hyvin {w}", "En osaa sanoa"], 3).add_prefix(w)
                for w in ("hyvä", "usein", "pian")
            ],
            axis=1,
        ),
        "replicates": replicated(rng, "Code", "K{}"),
        "genes": pd.DataFrame(rng.poisson(rng.lognormal(2, 2, 80), (60, 80))).add_prefix(
            "the item "
        ),
    }


@pytest.mark.parametrize("topic", list(in_doubt(np.random.default_rng(0))))
def test_every_answer_closes_its_question_by_a_click_and_by_its_flag(rng, topic, tmp_path):
    analysis = analyse(in_doubt(rng)[topic])
    (question,) = analysis.get(stages.questions)
    assert topic in question.asks and (question.picture.heights or question.picture.words)
    (file := tmp_path / "table.csv").write_bytes(analysis.data.content)
    for answer in question.answers:
        read = ReadOptions(**Answer.added(answer.reading, analysis.settings.read))
        clicked = analysis.with_settings(read=read, **answer.settings)
        flags = shlex.split(questions.with_flags(question).answers[answer.label])
        typed = commands._open(arguments.parser().parse_args(["inspect", str(file), *flags]))
        assert not [q.asks for q in clicked.get(stages.questions) if topic in q.asks]
        assert typed.get(stages.selection).roles == clicked.get(stages.selection).roles


def test_at_most_three_are_asked_and_the_open_ones_follow_the_result(rng):
    tables = in_doubt(rng)
    frame = pd.concat([tables[t] for t in ("a date", "follow-up", "“None”", "01/02")], axis=1)
    analysis = analyse(frame.loc[:, ~frame.columns.duplicated()])
    asked = analysis.get(stages.questions)
    assert len(asked) == 3
    assert {"joined", "time", "status"}.isdisjoint(used(analysis))
    assert all(any(q.words in line for line in summarise(analysis).cautions) for q in asked)


@pytest.mark.parametrize("frame", [groups()[0], customers(), survey()])
def test_an_ordinary_table_gets_no_question(frame):
    assert analyse(frame).get(stages.questions) == []


def test_a_row_that_only_numbers_the_columns_is_not_their_header(rng):
    frame = districts(rng).reset_index()
    above = pd.DataFrame([list(frame), *frame.to_numpy()], columns=["Column no.", 1, 2, 3, 4])
    assert list(analyse(above).get(stages.table).by_name) == list(frame)


def test_footnotes_ranks_and_what_a_group_fixes_form_no_clusters(rng):
    frame = groups((100, 80, 60))[0].drop(columns="kind")
    layer = rng.integers(40, size=N)
    more = {
        "Layer": [f"bed {i}" for i in layer],
        "Height in the section": layer * 2.5,
        "Rank last year": rng.integers(1, 190, N),
        "Notes": rng.choice(["", "", "a", "b,c"], N),
        "Date of analysis": rng.choice(rng.integers(10_109, 311_209, 20), N),
    }
    assert used(analyse(frame.assign(**more))) == list(frame)


def test_numbered_answers_are_ordered_without_the_one_that_opts_out(rng):
    ends = ["(1) No goals", "(2)", "(3)", "(4) Clear goals"]
    days = ["(1) Daily", "(2) Most days", "(3) Odd days", "(4) No days"]
    frame = pd.DataFrame(rng.choice([*days, "Not applicable (8)"], (N, 4))).add_prefix("F ")
    table = analyse(frame.assign(goals=rng.choice(ends, N))).get(stages.table)
    assert (table["goals"].levels, table["goals"].ordered) == (tuple(ends), True)
    assert (table["F 0"].levels, table["F 0"].ordered) == (tuple(days), True)


def test_many_ratings_leave_the_tick_boxes_described_and_no_question_is_a_survival(rng):
    rated = items(rng, range(1, 6), 12)
    ticks = items(rng, ["No", "Yes"], 3).add_prefix(
        "Have you felt that you would be better off dead, "
    )
    analysis = analyse(pd.concat([rated, ticks], axis=1).assign(time=rng.integers(900, size=N)))
    assert (used(analysis), analysis.get(stages.survivals)) == (list(rated), ())


def test_an_average_at_the_top_and_a_last_block_with_a_total_are_left_out(rng):
    towns = [f"Town {chr(65 + i % 26)}{chr(97 + i // 26)}" for i in range(80)]
    values = pd.DataFrame(rng.normal(50, 9, (80, 25)), towns).round(1).add_prefix("item ")
    summary = values[:3].set_axis(["North", "South", "World"])
    gap = pd.DataFrame(index=[""], columns=values.columns, dtype=float)
    frame = pd.concat([values.mean().to_frame("Pays").T, values, gap, summary])
    assert analyse(frame.reset_index(names="Area")).get(stages.row_names).tolist() == towns


def test_long_questions_that_start_alike_keep_their_ends_in_their_labels(rng):
    start = "Please rate how much you like the traditional cuisine of "
    frame = items(rng, range(1, 6), 2).set_axis([f"{start}Chile.", f"{start}Ghana."], axis=1)
    assert [label[-5:] for label in analyse(frame).get(stages.labels).of(frame)] == [
        "Chile",
        "Ghana",
    ]


def test_a_non_answer_in_a_battery_is_missing_in_new_rows_too(rng):
    frame = items(rng, ["Ja", "Keine Antwort", "Nein"])
    analysis = analyse(frame).with_new_rows(NewRows(source(frame)))
    for table in (analysis.get(stages.table), analysis.get(stages.new_table)):
        assert table["F 0"].missing.tolist() == (frame["F 0"] == "Keine Antwort").tolist()


def test_rows_that_are_blank_where_the_totals_are_go_with_them(rng):
    leaves = districts(rng).reset_index()
    leaves.insert(1, "Zone", rng.choice(["inner", "outer"], 30))
    whole = leaves[list("abcd")].sum()
    more = pd.DataFrame([whole, whole * 7 + 1]).assign(Area=["Shire", "Realm"])
    assert len(analyse(pd.concat([leaves, more])).get(stages.row_names)) == 30


def test_dummies_of_one_category_and_lettered_codes_form_no_clusters(rng):
    frame = groups((100, 80, 60))[0].drop(columns="kind")
    dummies = pd.get_dummies(rng.integers(5, size=N), dtype=int, drop_first=True).add_prefix("zone")
    stock = [f"{20_000 + i}{'ABCDEFGU'[i % 8] * (i < 30)}" for i in rng.permutation(N).tolist()]
    assert used(analyse(frame.join(dummies).assign(item=stock))) == list(frame)


def test_unnamed_numbers_that_recur_as_ids_do_are_offered_as_customers(rng):
    ids = rng.permutation(np.repeat(10 * np.arange(900), rng.geometric(0.3, 900)))
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=len(ids)), "D")
    frame = pd.DataFrame({"a": ids, "b": rng.lognormal(3, 1, len(ids)).round(), "c": days})
    assert analyse(frame).get(stages.questions)[0].answers[0].reading == {"one_row_per": "a"}
    assert (
        analyse(frame.assign(a=rng.normal(900, 90, len(ids)).round())).get(stages.questions) == []
    )


@pytest.mark.parametrize(("n_unsure", "stays"), [(N // 2, True), (N // 20, False)])
def test_dont_know_is_an_answer_where_many_give_it(rng, n_unsure, stays):
    frame = items(rng, ["No", "Yes"])
    frame.iloc[:n_unsure] = "I don't know"
    column = analyse(frame).get(stages.table)["F 0"]
    assert ("I don't know" in column.levels, column.missing.any()) == (stays, not stays)


def test_bands_of_income_beside_many_ratings_are_only_described(rng):
    frame = items(rng, ["Never", "Rarely", "Sometimes", "Often"], n_items=12)
    frame["q34"] = rng.choice(["$0-$9,999", "$10,000-$49,999", "$50,000+"], N)
    assert analyse(frame).get(stages.selection).named("describe") == ["q34"]
