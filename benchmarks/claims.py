"""Recompute what the documents claim, with pandas alone, from the tables that a run writes.

python -m benchmarks.claims FILE...

A column that pandas cannot read as the product does, such as one with `<0.5`, is not checked.
"""

import argparse
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from pptx import Presentation

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.errors import InputError
from rfviz.present import files
from rfviz.present.summary import summarise
from rfviz.table.source import Source

Check = tuple[str, bool, str]  # the kind of claim, whether it holds, and its words
NUMBER = r"-?\d[\d,]*\.?\d*(?:e[-+]?\d+)?"
SHARE = r"(?:under |over )?[\d.]+%"
RELATIONS = {"above": "gt", "below": "lt", "under": "lt", "at least": "ge", "at most": "le"}
CONTRADICTIONS = [
    (
        r"distinct groups",
        r"(is|are) (unstable|uncertain)|runs? into (each |an)other|no clear gap|of a continuum",
    ),
    (r"form a continuum", r"real gap|fall into \d"),
    (r"none of these \d+ clusters is stable", r"(is|are) stable when|fall into \d"),
    (r"No structure was found", r"real gap|hold groups|fall into \d"),
    (r"Every border is a real gap", r"run into each other|no clear gap"),
]


def says(words: str, value: float) -> bool:
    """Return whether a printed figure is the value, rounded."""
    if words.startswith(("under", "over")):
        return bool(min(value, 1 - value) < 0.001)
    value *= 100 if words.endswith("%") else 1
    figure = words.removesuffix("%").replace(",", "")
    decimals = len(figure.partition(".")[2])
    slack = 0.5 * 10.0**-decimals if decimals or "%" in words else max(0.5, abs(value) / 1_000)
    return abs(float(figure) - value) <= slack * 1.001 + abs(value) * 0.001 * ("e" in figure)


@dataclass
class Run:
    summary: dict[str, Any]
    slides: list[Any]
    rows: pd.DataFrame  # the columns that pandas reads as the product does
    cluster: pd.Series
    named: dict[str, str]  # each label's column
    effects: pd.Series  # of the columns in use by their labels, from the table of differences

    @classmethod
    def of(cls, analysis: Analysis) -> "Run":
        analysis.get(stages.stability)
        written, prepared, differences = (
            pd.read_csv(
                io.BytesIO(files.content(name, analysis)),
                keep_default_na=False,
                na_values=["", "NA", " "],
                low_memory=False,
            )
            for name in ("clusters.csv", "prepared.csv", "differences.csv")
        )
        used = analysis.get(stages.selection).rows
        cluster = written[[c for c in written if re.fullmatch(r"cluster(\W.*)?", c)][-1]].iloc[used]
        table = analysis.get(stages.prepared)
        frame = prepared.iloc[used] if len(prepared) == len(written) else prepared
        plain = [
            c.name
            for c in table.columns
            if c.name in frame and not c.censored.any()
            if (frame[c.name].isna() == c.missing[used]).all()
            if (c.kind == "number") == pd.api.types.is_numeric_dtype(frame[c.name])
        ]
        label = analysis.get(stages.labels)
        effects = differences[differences["role"] == "use"].groupby("column")["effect"].first()
        return cls(
            json.loads(files.content("summary.json", analysis)),
            list(Presentation(io.BytesIO(files.content("deck.pptx", analysis))).slides),
            frame[plain].reset_index(drop=True),
            cluster.astype(int).reset_index(drop=True),
            {label(name): name for name in plain},
            effects.rename(lambda name: label(str(name))),
        )

    def column(self, label: str) -> pd.Series | None:
        return self.rows[self.named[label]] if label in self.named else None

    def found(self, pattern: str) -> Iterator[re.Match[str]]:
        return filter(None, (re.search(pattern, line) for line in self.summary["finding"]))

    def share(self, column: pd.Series, hits: pd.Series, number: int) -> tuple[float, float]:
        """Return the share of hits in a cluster and outside it, among rows with a value."""
        sides = hits[column.notna()].groupby(self.cluster == number).mean()
        return sides.get(True, np.nan), sides.get(False, np.nan)


def sizes(run: Run) -> Iterator[Check]:
    shares = run.cluster.value_counts(normalize=True).sort_index()
    for line in run.found(r"([\d,]+) (of the [\d,]+ )?\w+ were divided into (\d+) clusters"):
        said = re.findall(SHARE, line.string)
        is_whole = says(line[1], len(run.cluster)) and int(line[3]) == len(shares) == len(said)
        yield "sizes", is_whole and all(map(says, said, shares)), line.string


def traits(run: Run) -> Iterator[Check]:
    for card in run.summary["clusters"]:
        for trait in (t for t in card["traits"] if t["column"] in run.rows):
            column, number = run.rows[trait["column"]], card["number"]
            words = f"{number}: {trait['label']} ({trait['own']}; others {trait['others']})"
            is_number = pd.api.types.is_numeric_dtype(column)
            if re.fullmatch(SHARE, trait["own"]):
                level = trait["label"].rpartition(": ")[2]
                if (hits := is_level(column, level)).any():
                    both = run.share(column, hits, number)
                    yield "level", all(map(says, (trait["own"], trait["others"]), both)), words
            if not is_number:
                continue
            sides = column.groupby(run.cluster == number).median()
            if said := re.match(rf"median ({NUMBER})", trait["own"]):
                is_true = says(said[1], sides[True]) and says(trait["others"], sides[False])
                yield "median", is_true, words
            if said := re.match(
                rf"({'|'.join(RELATIONS)}) ({NUMBER}).* in ({SHARE})", trait["own"]
            ):
                both = run.share(column, related(column, said[1], said[2]), number)
                yield (
                    "share beyond",
                    says(said[3], both[0]) and says(trait["others"], both[1]),
                    words,
                )
            if said := re.search(r"(?:^|: )(high|low)\b", trait["label"]):
                medians = column.groupby(run.cluster).median()
                yield "high or low", medians[number] == medians.agg(_END[said[1]]), words
            if said := re.search(r"(?:^|: )fairly (high|low)\b", trait["label"]):
                ranks = column.rank().groupby(run.cluster == number).mean()
                yield "fairly", (ranks[True] > ranks[False]) == (said[1] == "high"), words


_END = {"high": "max", "low": "min"}


def is_level(column: pd.Series, level: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column == pd.to_numeric(level.replace(",", ""), errors="coerce")
    return column.astype(str).str.strip().str.lower() == level.lower()


def related(column: pd.Series, relation: str, figure: str) -> pd.Series:
    return getattr(column, RELATIONS[relation])(float(figure.replace(",", "")))


def outcomes(run: Run) -> Iterator[Check]:
    ends = r"runs from (.+) in cluster (\d+) to (.+) in cluster (\d+)\."
    for line in run.found(rf"The (?:share with “(.+): (.+)”|mean of (.+)) {ends}"):
        if (column := run.column(line[1] or line[3])) is None:
            continue
        if line[1] and not (column := is_level(column, line[2]).where(column.notna())).any():
            continue
        if (means := pd.to_numeric(column, errors="coerce").groupby(run.cluster).mean()).any():
            low, high = means[int(line[5])], means[int(line[7])]
            is_range = np.allclose([low, high], [means.min(), means.max()])
            yield "outcome", is_range and says(line[4], low) and says(line[6], high), line.string
    for line in run.found(rf"(?i)({SHARE}) of \w+ \(cluster (\d+)\) bring ({SHARE}) of (.+)\."):
        if (column := run.column(line[4])) is not None:
            inside = run.cluster == int(line[2])
            is_true = says(line[1].lower(), inside.mean())
            is_true &= says(line[3], column[inside].sum() / column.sum())
            yield "amount", is_true, line.string


def slides(run: Run) -> Iterator[Check]:
    """Check the bars on each cluster's slide, and the cells of the table that compares them."""
    for slide, shape in ((one, part) for one in run.slides for part in one.shapes):
        if shape.has_chart and (number := re.match(r"(\d+)\. ", slide.shapes.title.text)):
            plot = shape.chart.plots[0]
            for words, *both in zip(plot.categories, *(s.values for s in plot.series), strict=True):
                said = re.fullmatch(rf"(.+) is (under|at least) ({NUMBER})", words)
                if said and (column := run.column(said[1])) is not None:
                    shares = run.share(column, related(column, said[2], said[3]), int(number[1]))
                    yield "bar", bool(np.allclose(shares, both)), f"{number[1]}: {words} {both}"
        for row in list(shape.table.rows)[1:] if shape.has_table else ():
            label, *cells = (cell.text for cell in row.cells)
            if (column := run.column(label)) is None:
                continue
            for i, cell in enumerate(cells, 1):
                own = column[run.cluster == i].dropna()
                if re.fullmatch(NUMBER, cell) and pd.api.types.is_numeric_dtype(own):
                    yield "cell", says(cell, own.median()), f"{i}: {label} {cell}"
                elif (said := re.fullmatch(rf"(.+) \(({SHARE})\)", cell)) and (
                    hits := is_level(column, said[1])
                ).any():
                    yield "cell", says(said[2], hits[own.index].mean()), f"{i}: {label} {cell}"


def consistency(run: Run) -> Iterator[Check]:
    frames = [s.text_frame for slide in run.slides for s in slide.shapes if s.has_text_frame]
    frames += [s.notes_slide.notes_text_frame for s in run.slides if s.has_notes_slide]
    words = "\n".join([*run.summary["finding"], *(frame.text for frame in frames)])
    for pair in CONTRADICTIONS:
        if re.search(pair[0], words):
            yield "no contradiction", not re.search(pair[1], words), " / ".join(pair)
    for line in run.found(r"clusters differ most in (.+)\.$"):
        listed = ", " + re.sub("[“”]", "", line[1]).replace(" and ", ", ") + ", "
        effects = run.effects.round(2)
        named = effects[[f", {name.replace(' and ', ', ')}, " in listed for name in effects.index]]
        yield "largest effects", sorted(named) == sorted(effects.nlargest(3)), line.string
    labels = [t["label"] for card in run.summary["clusters"] for t in card["traits"]]
    extremes = pd.Series([label for label in labels if re.match("(high|low) ", label)])
    yield "one highest", extremes.is_unique, ", ".join(extremes[extremes.duplicated()])


def checks(analysis: Analysis) -> list[Check]:
    run = Run.of(analysis)
    return [check for kind in (sizes, traits, outcomes, slides, consistency) for check in kind(run)]


def trial(path: Path, n_trees: int) -> list[tuple[object, ...]]:
    analysis = Analysis(Source(path.name, path.read_bytes()), Settings(n_trees=n_trees), n_jobs=1)
    results: list[tuple[object, ...]] = []
    amounts = set()
    for k in range(2, 7):
        try:
            analysis = analysis.with_settings(n_clusters=k)
            summary = summarise(analysis)
        except InputError:  # too few rows for this k
            break
        results += [(path.name, k, *check) for check in checks(analysis)]
        driven = [words for driver, words in summary.drivers if driver.kind == "column"]
        results.append((path.name, k, "(no column as driver)", not driven, " ".join(driven)))
        amounts.add(summary.amount and summary.amount.column)
    return [*results, (path.name, 0, "one amount", len(amounts - {None}) < 2, str(amounts))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--trees", type=int, default=200, help="fewer than usual, to save time")
    parsed = parser.parse_args()
    trials = Parallel(-1)(delayed(trial)(path, parsed.trees) for path in parsed.paths)
    columns = ["file", "k", "kind", "holds", "words"]
    results = pd.DataFrame([row for rows in trials for row in rows], columns=columns)
    print(results[~results["holds"]].drop(columns="holds").to_csv(index=False))
    print(results.groupby("kind")["holds"].agg(checked="size", false=lambda x: (~x).sum()))


if __name__ == "__main__":
    main()
