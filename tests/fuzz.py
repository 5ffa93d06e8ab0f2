"""Damage files of every kind under a memory cap: `python -m tests.fuzz ROUNDS [FIRST_SEED]`.

Each must end in a table, an analysis or an InputError. The last line printed names the case,
or else counts the refusals of each kind of file.
"""

import io
import resource
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pyreadstat

from rfviz.analysis.project import open_project
from rfviz.errors import InputError
from rfviz.table.reading import read
from rfviz.table.source import Source
from tests.support import ROOT, groups, suggest_roles

MEMORY_CAP = 3 * 2**30


def samples():
    frame = groups((10, 10), gaps=0.1)[0].assign(when="25/03/2024", lab="<0,5")
    writers = {
        "csv": frame.to_csv,
        "xlsx": frame.to_excel,
        "parquet": frame.to_parquet,
        "dta": frame.fillna({"kind": ""}).to_stata,
        "sav": lambda path: pyreadstat.write_sav(frame, path),
    }
    with tempfile.TemporaryDirectory() as folder:
        for ending, write in writers.items():
            write(path := Path(folder) / f"a.{ending}")
            yield path.name, path.read_bytes()
    yield "a.rfviz", (ROOT / "tests/project/format_1_refined.rfviz").read_bytes()


def damaged(content, rng):
    data = bytearray(content)
    for _ in range(rng.integers(1, 6)):
        at, size = rng.integers(len(data) + 1), rng.integers(1, 5)
        junk = (rng.bytes(size), b"\xff" * size, b"9" * size, b"")[rng.integers(4)]
        data[at : at + size] = junk
    return bytes(data[: rng.integers(len(data) + 1)] if rng.random() < 0.1 else data)


def damaged_inside(content, rng):
    """A ZIP's checksum would stop most damage from reaching the parser behind it."""
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(output, "w") as new:
        victim = rng.choice(old.namelist())
        for name in old.namelist():
            new.writestr(name, damaged(old.read(name), rng) if name == victim else old.read(name))
    return output.getvalue()


def use(name, content):
    return (
        open_project(content)
        if name.endswith("rfviz")
        else suggest_roles(read(Source(name, content)))
    )


def main(n_rounds, first_seed=0):
    files, refused = dict(samples()), Counter()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    for name, content in files.items():
        use(name, content)  # whole, each is accepted
    for seed in range(first_seed, first_seed + n_rounds):
        for name, content in files.items():
            print(name, seed, flush=True)
            rng = np.random.default_rng(seed)
            spoil = damaged_inside if content.startswith(b"PK") and seed % 2 else damaged
            try:
                use(name, spoil(content, rng))
            except InputError:
                refused[name] += 1
    print("Refused:", *(refused[name] for name in files))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
