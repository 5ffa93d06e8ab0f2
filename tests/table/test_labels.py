"""Labels of columns and codes: where they come from, and where they show."""

import io
import shlex

import pandas as pd
import pytest
from pptx import Presentation

from rfviz.analysis import stages
from rfviz.analysis.project import open_project, save_project
from rfviz.cli import main
from rfviz.errors import InputError
from rfviz.present import tables
from rfviz.present.command import command_lines, repeat_words
from rfviz.present.deck import deck_pptx
from rfviz.present.report import report_html
from rfviz.table.labels import MOST_LETTERS, shortened
from rfviz.table.options import ReadOptions
from rfviz.table.reading import read, read_codebook
from rfviz.table.source import Source
from rfviz.table.table import without_unit
from tests.support import analyse, groups, source

DATA = pd.DataFrame({"Q1": [1, 2, 3, 9] * 3, "Q2": [1, 2, 2] * 4, "age": range(30, 66, 3)})
CODEBOOKS = {
    "a row for each column": "Variable,Type,Label,Values\n"
    "q1,scale,How often?,1=Often; 2=Sometimes; 3=Never; 9=Refused\nQ2,nominal,Region,"
    "1=North; 2=South\n",
    "no header, as REDCap lists codes": 'Q1,How often?,"1, Often | 2, Sometimes | 3, Never | 9, '
    'Refused"\n'
    'Q2,Region,"1, North | 2, South"\n',
    "a row for each code": "name;question;code;meaning\nQ1;How "
    "often?;1;Often\n;;2;Sometimes\n;;3;Never\n"
    ";;9;Refused\nQ2;Region;1;North\nQ2;Region;2;South\n",
}


def codebook(text):
    return read_codebook(Source("codebook.csv", text.encode()))


@pytest.mark.parametrize("text", CODEBOOKS.values(), ids=CODEBOOKS)
def test_a_codebook_labels_columns_and_codes(text):
    table = read(source(DATA), ReadOptions(codebook=codebook(text)))
    assert [c.label for c in table.columns] == ["How often?", "Region", ""]
    assert (table["Q1"].levels, table["Q1"].ordered) == (("Never", "Sometimes", "Often"), True)
    assert table["Q1"].shown()[:4] == ["Often", "Sometimes", "Never", ""]
    assert (table["Q2"].levels, table["Q2"].ordered) == (("North", "South"), False)
    assert table["Q1"].cells.to_pylist()[:4] == ["1", "2", "3", "9"]


def test_a_codebook_of_another_table_is_refused():
    with pytest.raises(InputError, match=r"codebook\.csv labels none of the columns"):
        read(source(DATA), ReadOptions(codebook=codebook("a,First\nb,Second\n")))


def test_another_sheet_gives_labels_even_if_it_comes_first():
    file = io.BytesIO()
    labels = pd.DataFrame({"Name": ["Q1", "Q2"], "Text": ["How often?", "Region"]})
    with pd.ExcelWriter(file) as book:
        labels.to_excel(book, sheet_name="About", index=False)
        DATA.to_excel(book, sheet_name="Answers", index=False)
    assert read(Source("a.xlsx", file.getvalue()))["Q2"].label == "Region"


def test_a_row_of_questions_under_any_header_gives_labels():
    header, *rows = DATA.to_csv(index=False).splitlines()
    text = "\n".join([header, "How often do you come,Where do you live,Age in years", *rows])
    assert read(Source("a.csv", text.encode()))["age"].label == "Age in years"


def test_long_questions_are_shortened_to_what_tells_them_apart():
    agree = "To what extent do you agree or disagree with each of the following statements?"
    films = "Which of the following films have you seen? Please select all that apply."
    short = shortened(
        {
            "a": f"{agree} - I do not trust the news",
            "b": f"{films} - Saga: The Return",
            "c": f"{films} - Saga: The End",
            "d": "How easy was it? [Booking]",
            "e": "AGE AT ENTRY",
            "f": "Thinking about last year, how much money did you spend on holidays abroad with "
            "your family?",
        }
    )
    assert list(short.values())[:5] == [
        "I do not trust the news",
        "Films have you seen: The Return",
        "Films have you seen: The End",
        "How easy was it: Booking",
        "Age at entry",
    ]
    assert len(short["f"]) <= MOST_LETTERS and "spend on holidays" in short["f"]


@pytest.fixture(scope="module")
def labelled():
    book = codebook("".join(f"v{j},Measure {'ABCDE'[j]}\n" for j in range(5)))
    return analyse(
        groups()[0], read=ReadOptions(codebook=book), labels={"v0": "Depth", "kind": "Rock"}
    )


def test_documents_use_labels_and_data_files_keep_names(labelled):
    slides = Presentation(io.BytesIO(deck_pptx(labelled))).slides
    words = " ".join(
        s.text_frame.text for slide in slides for s in slide.shapes if s.has_text_frame
    )
    assert "Measure" in words and not any(f"v{j}" in words for j in range(5))
    assert b"Depth (v0)" in report_html(labelled)
    assert tables.clusters_csv(labelled).startswith(b"v0,v1,v2,v3,v4,kind,")


def test_a_label_changes_no_result_and_is_saved(labelled):
    changed = labelled.with_settings(labels={"v1": "Other"})
    assert changed.key(stages.clustering) == labelled.key(stages.clustering)
    reopened = open_project(save_project(changed)).get(stages.labels)
    assert reopened.of(["v0", "v1", "kind"]) == ["Measure A", "Other", "kind"]


def test_the_repeat_command_brings_the_labels(labelled, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_bytes(labelled.data.content)
    (tmp_path / "codebook.csv").write_text(
        "\n".join(map(",".join, labelled.settings.read.codebook.rows))
    )
    words = shlex.split(next(iter(command_lines(repeat_words(labelled)).values())))
    assert main([*words[1:], "--write", "analysis.rfviz"]) == 0
    repeated = open_project((tmp_path / "results" / "analysis.rfviz").read_bytes())
    assert repeated.get(stages.names) == labelled.get(stages.names)


@pytest.mark.parametrize("name", ["Arsenic (mg/L)", "Arsenic [mg/L]", "Arsenic （mg/L）"])
def test_a_name_loses_its_unit_in_any_brackets(name):
    assert without_unit(name, "mg/L") == "Arsenic"
