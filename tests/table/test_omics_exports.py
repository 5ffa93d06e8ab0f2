"""Tables whose samples are in columns. All the values are simulated."""

import numpy as np
import pandas as pd
import pytest

from rfviz.cli import main
from rfviz.table.options import ReadOptions
from rfviz.table.reading import read
from rfviz.table.source import Source
from tests.support import FEW_TREE_FLAGS, customers, source, suggest_roles

SAMPLES = [f"{kind}_{i}" for kind in ("ctrl", "case") for i in range(6)]
TURNED = ReadOptions(transpose=True)


def counts(n_genes=40):
    rng = np.random.default_rng(0)
    values = rng.lognormal(6, 1.5, (n_genes, 1)) * rng.lognormal(0, 0.2, (n_genes, 12))
    return pd.DataFrame(values.round(), columns=SAMPLES)


def roles(table, wanted):
    return [name for name, role in suggest_roles(table).items() if role.role == wanted]


def test_maxquant_gives_its_samples_and_real_proteins_only():
    ids = [f"P{i};P{i}-2" for i in range(38)] + ["REV__P1", "P99"]
    intensities = counts().add_prefix("LFQ intensity ")
    intensities.iloc[0, :2] = 0
    about = pd.DataFrame(
        {"Protein IDs": ids, "Gene names": [f"G{i};H" for i in range(40)], "Score": 9.5}
    )
    frame = pd.concat([about, counts().add_prefix("Intensity "), intensities], axis=1)
    file = source(frame.assign(**{"Potential contaminant": [""] * 39 + ["+"]}))
    assert read(file).suggested_transpose
    table = read(file, TURNED)
    assert (table.columns[0].shown(), roles(table, "use")) == (SAMPLES, ids[:38])
    assert (table[ids[0]].shown()[:2], table[ids[0]].label) == (["ND", "ND"], "G0")


def test_geo_describes_its_samples_by_their_lines():
    names = [f"GSM{i}" for i in range(12)]
    facts = [
        ["tissue: gut", "sex: f"][:: (-1) ** i] if i < 6 else ["tissue: lung", "sex: m" * (i % 2)]
        for i in range(12)
    ]
    lines = [
        "\t".join(["!Sample_characteristics_ch1", *(f'"{f[j]}"' for f in facts)]) for j in range(2)
    ]
    values = (
        counts()
        .set_axis(names, axis=1)
        .rename(index="{}_at".format)
        .to_csv(sep="\t", index_label="ID_REF")
    )
    text = "\n".join(
        ['!Series_title\t"A, b"'] * 400
        + ["", *lines, "!series_matrix_table_begin", f"{values}!series_matrix_table_end"]
    )
    file = Source("series_matrix.txt", text.encode())
    assert (read(file).suggested_transpose, read(file).n_rows) == (True, 40)
    table = read(file, TURNED)
    assert (table.columns[0].shown(), len(roles(table, "use"))) == (names, 40)
    assert (table["tissue"].shown(), roles(table, "describe")) == (
        ["gut"] * 6 + ["lung"] * 6,
        ["tissue", "sex"],
    )


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        ("Geneid", "g{}x".format),
        ("", "ENSG{:011d}".format),
        ("", lambda i: f"{chr(65 + i % 26)}R{chr(65 + i // 2)}{i % 7}"),
    ],
)
def test_a_matrix_gives_its_samples_and_nothing_else(heading, name):
    about = {
        heading: map(name, range(40)),
        "Chr": "chr1",
        "Start": range(0, 4000, 100),
        "Length": 900,
    }
    file = source(pd.concat([pd.DataFrame(about), counts()], axis=1))
    assert read(file).suggested_transpose
    table = read(file, TURNED)
    assert (table.columns[0].shown(), len(roles(table, "use"))) == (SAMPLES, 40)
    assert "Chr, Start and Length" in " ".join(table.notes)


def test_a_row_of_classes_describes_the_samples():
    text = counts().rename(index="Metabolite {}".format).to_csv(index_label="Sample").splitlines()
    text.insert(1, ",".join(["Class", *(name[:4] for name in SAMPLES)]))
    table = read(Source("peaks.csv", "\n".join(text).encode()), TURNED)
    assert (roles(table, "describe"), table["Class"].levels) == (["Class"], ("case", "ctrl"))


def test_tables_of_samples_are_not_taken_for_turned_ones():
    samples = counts().T.add_prefix("gene").rename_axis("sample").reset_index()
    rng = np.random.default_rng(0)
    compounds = pd.DataFrame(rng.random((30, 5)), columns=["mass", "logP", "area", "charge", "pKa"])
    compounds.insert(0, "compound", [f"c{i}" for i in range(30)])
    assert not any(read(source(f)).suggested_transpose for f in (samples, compounds, customers(50)))


def test_the_command_asks_before_clustering_genes(tmp_path, capsys):
    counts().rename(index="gene{}".format).to_csv(tmp_path / "m.csv")
    run = ["run", str(tmp_path / "m.csv"), *FEW_TREE_FLAGS, "--write", "clusters.csv", "--out"]
    assert main([*run, str(tmp_path / "a")]) == 2
    assert "--transpose" in capsys.readouterr().err
    for flag, n_rows in (("--transpose", 12), ("--no-transpose", 40)):
        assert main([*run, str(tmp_path / flag), flag]) == 0
        assert len(pd.read_csv(tmp_path / flag / "clusters.csv")) == n_rows
