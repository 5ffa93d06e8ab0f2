"""What survey tools export, and worded scales. All the answers are invented."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from rfviz.table.matching import NewRows, read_like
from rfviz.table.options import ReadOptions
from rfviz.table.reading import load, read
from rfviz.table.reading.scales import scale_order
from rfviz.table.source import Source
from tests.support import source, suggest_roles

SCALES = [
    "Strongly disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat "
    "agree|Agree|Strongly agree",
    "Disagree strongly|Tend to disagree|Neutral|Tend to agree|Agree strongly",
    "Strongly disagree|Disagree",
    "Extremely dissatisfied|Somewhat dissatisfied|Somewhat satisfied|Extremely satisfied",
    "Very unsatisfied|Unsatisfied|Neutral|Satisfied|Very satisfied",
    "Very unlikely|Unlikely|Neither likely nor unlikely|Likely|Very likely",
    "Not at all likely|Not so likely|Somewhat likely|Very likely|Extremely likely",
    "Not at all important|Slightly important|Moderately important|Very important|Extremely "
    "important",
    "Unimportant|Of little importance|Moderately important|Important|Very important",
    "Not important|Somewhat important|Very important",
    "Not important at all|Not very important|Fairly important|Very important",
    "Strongly oppose|Somewhat oppose|Somewhat support|Strongly support",
    "Much worse|Somewhat worse|About the same|Somewhat better|Much better",
    "Very difficult|Difficult|Easy|Very easy",
    "Never|Rarely|Sometimes|Often|Always",
    "Never|Sometimes|About half the time|Most of the time|Always",
    "Never|Less than once a month|Monthly|Once a week|2-3 times a week|Daily",
    "Very poor|Poor|Fair|Good|Very good|Excellent",
    "Terrible|Poor|Average|Good|Excellent",
    "None at all|A little|A moderate amount|A lot|A great deal",
    "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
    "Low|Medium|High",
    "Under 18|18–24|25–34|35 to 64|65+",
    "18-24 years old|25-64 years old|65 years or older",
    "Less than $40k|$40-75k|$75-125k|$125k or more",
    "$0 - $24,999|$25,000 - $99,999|$100,000 - $149,999|$150,000+",
    "0|1-2|3-5|More than 5",
    "1 - Not at all|2|3|4|5 - Completely",
    "Strongly disagree (1)|Disagree (2)|Agree (3)|Strongly agree (4)",
]


def table_of(text, **options):
    return read(Source("survey.csv", text.encode()), ReadOptions(**options))


def used(table):
    return [name for name, role in suggest_roles(table).items() if role.role == "use"]


@pytest.mark.parametrize("scale", SCALES)
def test_a_worded_scale_is_ordered_with_its_opt_outs_outside(scale):
    levels = scale.split("|")
    answers = [*sorted(levels), "Don't know", "Prefer not to say"] * 3
    table = read(source(pd.DataFrame({"n": np.arange(len(answers)) * 1.5, "q": answers})))
    assert (table["q"].ordered, table["q"].levels, table["q"].missing.sum()) == (
        True,
        tuple(levels),
        6,
    )
    assert "“Don't know”" in " ".join(table.notes)


@pytest.mark.parametrize(
    "levels",
    [
        "Yes|No|Don't know",
        "North|South|East",
        "Married|Not married",
        "Employed|Unemployed|Retired",
        "Good|Expensive|Near",
        "1-5|3-9|4-6",
        "1 Bedroom|2 Garage|3 Cellar",
        "Month-to-month|One year|Two year",
    ],
)
def test_other_categories_are_not_ordered(levels):
    assert scale_order(levels.split("|")) is None


def test_an_order_given_once_holds_for_every_column_with_those_levels():
    order = ("Cold", "Tepid", "Hot")
    frame = pd.DataFrame(
        {"a": [*order, "Not sure"] * 3, "b": ["hot", "Cold"] * 6, "c": ["Hot", "Wet"] * 6}
    )
    table = read(source(frame), ReadOptions(level_orders={"a": order}))
    assert [(c.levels, c.ordered) for c in table.columns] == [
        (order, True),
        (("Cold", "hot"), True),
        (("Hot", "Wet"), False),
    ]
    assert table.doubts == ()


def test_a_scale_set_to_be_a_category_keeps_all_its_answers():
    table = table_of("q,n\n" + "Never,1\nOften,2\nNot sure,3\n" * 3, kinds={"q": "category"})
    assert (table["q"].ordered, len(table["q"].levels)) == (False, 3)


def qualtrics(with_ids=True):
    names = (
        "StartDate,Progress,Duration (in seconds),M_Browser,M_Operating System,T_Page Submit,Q1,"
        "Q2,Q3_1,Q3_2,Q3_2_TEXT"
    )
    texts = (
        "Start Date,Progress,Duration (in seconds),Meta - Browser,Meta - Operating System,"
        "Timing - Page Submit,"
        "How was it?,What did you use? - Selected Choice,Where? - Home,Where? - Other,Where? "
        "- Other - Text"
    )
    ids = ",".join(f'"{{""ImportId"":""{i}""}}"' for i in range(11)) + "\n"
    lists = ["1", "1,3", "2", "2,3", "3", "1,2"]
    rows = "".join(
        f"2024-03-{i + 10},{100 - i % 3},{i * i + 60},{'AB'[i % 2]},{'CDE'[i % 3]},"
        f"{i * 7 % 5}.5,{i % 5 + 1},"
        f'"{lists[i % 6]}",{"1" * (i % 4 > 0)},{"1" * (i % 3 == 0)},'
        f"{'at work' * (i % 6 == 0)}{'on a bus' * (i == 3)}\n"
        for i in range(18)
    )
    return f"{names}\n{texts}\n{ids * with_ids}{rows}"


@pytest.mark.parametrize("with_ids", [True, False])
def test_qualtrics_is_clustered_on_its_answers_alone(with_ids):
    table = table_of(qualtrics(with_ids))
    assert (table.n_rows, used(table)) == (18, ["Q1", "Q2 - 1", "Q2 - 2", "Q2 - 3", "Q3_1", "Q3_2"])
    assert (table["Q1"].label, table["Q2 - 3"].label) == ("How was it?", "What did you use? - 3")
    assert table["Q2 - 3"].shown()[:3] == ["No", "Yes", "No"]
    assert table["Q3_2"].shown()[:3] == ["Yes", "No", "No"]


def test_qualtrics_timers_are_known_by_the_names_that_r_gives_them():
    rows = "".join(f"{i * i}.5,{i * 7 % 9},{i % 5 + 1},{i % 4 + 2}\n" for i in range(12))
    assert used(table_of(f"Q5_First.Click,Duration..in.seconds.,Q1,Q2\n{rows}")) == ["Q1", "Q2"]


MONKEY = (
    "Respondent ID,Collector ID,Pets?,,Swim?,Age,Town\n,,Cat,Dog,Response,Open-Ended "
    "Response,Response\n"
    + "".join(
        f"{900 + 7 * i},{i % 2 + 5},{'Cat' * (i % 2)},{'Dog' * (i % 3 == 0)},"
        f"{'YN'[i % 5 > 1]},{i * i % 17 + 20},{'AB'[i > 4]}\n"
        for i in range(12)
    )
    + "1200,5,,,,,\n1300,5,Cat,,Y,50,B\n"
)


def test_surveymonkey_has_a_yes_or_no_column_for_each_box():
    table = table_of(MONKEY)
    assert used(table) == ["Pets? - Cat", "Pets? - Dog", "Swim?", "Age", "Town"]
    assert table["Pets? - Dog"].shown()[:2] == ["Yes", "No"]
    # Someone who left before the question did not say no.
    assert table["Pets? - Dog"].shown()[-2:] == ["", "No"]


def test_new_rows_have_the_fitted_boxes_whatever_was_ticked():
    fitted = table_of(MONKEY)
    lines = MONKEY.splitlines()
    new = Source("new.csv", "\n".join([*lines[:2], lines[-1]]).encode())
    table = read_like(NewRows(new), ReadOptions(), fitted)
    assert [table[f"Pets? - {pet}"].shown() for pet in ("Cat", "Dog")] == [["Yes"], ["No"]]


@pytest.mark.parametrize("joint", [";", ", ", "|"])
def test_a_multiple_choice_becomes_one_column_for_each_option(joint):
    baskets = [["Books"], ["Books", "Toys"], ["Fruit, veg"], ["Toys"], ["Books", "Fruit, veg"], []]
    answers = [joint.join(basket) for basket in baskets * 3] + [f"Toys{joint}a canoe"]
    stamps = [f"2024/03/{i + 1:02d} 1:15:00 PM GMT+1" for i in range(len(answers))]
    table = read(source(pd.DataFrame({"Timestamp": stamps, "Buy": answers})))
    assert (
        used(table) == [f"Buy - {x}" for x in ("Books", "Fruit, veg", "Toys", "anything else")][:4]
    )
    assert table["Buy - Fruit, veg"].shown()[:6] == ["No", "No", "Yes", "No", "Yes", ""]
    assert table["Timestamp"].shown()[0] == "2024-03-01 12:15:00"
    new = read_like(
        NewRows(Source("new.csv", b"Timestamp,Buy\n2025-01-01,Toys\n")), ReadOptions(), table
    )
    assert (new["Buy - Toys"].shown(), new["Buy - Books"].shown()) == (["Yes"], ["No"])


@pytest.mark.parametrize(
    "answers",
    [
        ["Yes, often", "Yes, once", "No", "No, never"],
        ["Salem, OR", "Salem, MA", "Portland, OR", "Boston"],
        ["White, not Hispanic", "Black, not Hispanic", "Hispanic"],
    ],
)
def test_answers_with_commas_of_their_own_stay_whole(answers):
    table = read(source(pd.DataFrame({"n": range(len(answers) * 5), "a": answers * 5})))
    assert sorted(table["a"].levels) == sorted(answers) and len(table.columns) == 2


def test_a_labelled_dont_know_is_no_point_of_an_spss_scale(tmp_path):
    frame = pd.DataFrame({"ends": [1, 4, 7, 8], "all": [1, 2, 3, 8], "party": [1, 2, 2, 8]}).rename(
        columns={"all": "full"}
    )
    unsure = {8: "Don't know"}
    labels = {
        "ends": {1: "Not at all", 7: "Completely"} | unsure,
        "full": {1: "Agree", 2: "Neutral", 3: "Disagree"} | unsure,
        "party": {1: "Red", 2: "Blue"} | unsure,
    }
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", column_labels={"ends": "Trust"}, variable_value_labels=labels
    )
    table = read(load(tmp_path / "a.sav"))
    assert (table["ends"].shown(), table["ends"].label) == (["1", "4", "7", ""], "Trust")
    assert (table["full"].levels, table["full"].ordered) == (("Disagree", "Neutral", "Agree"), True)
    assert table["party"].shown()[-1] == "Don't know"
    assert any("8 (“Don't know”) in ends" in note for note in table.notes)
