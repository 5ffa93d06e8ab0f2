"""A column that has been found in a file, but not yet understood."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from rfviz.table.options import Kind
from rfviz.table.reading.names import name_words, squeezed
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.table import ColumnInfo

_PLACES = r"well|bore ?(hole)?|site|station|piezometer|locali[sz]ation|location|loc|point|spring"
PEOPLE = r"subject|patient|participant|person|animal|mouse|donor|individual|customer|respondent"
_SITE = re.compile(
    rf"((monitoring|sampling|sample|sys) )?({_PLACES}|{PEOPLE}) ?"
    r"(name|id|identifier|no|number|code|ref|notation|label)?"
)


@dataclass(frozen=True, eq=False)
class Draft(ColumnInfo):
    """A column's cells, and whatever the file itself declares about them."""

    cells: pa.Array  # (n_rows,) text as given, null where empty
    stored: np.ndarray | None = None  # (n_rows,) numbers stored as such, NaN elsewhere
    censored: np.ndarray | None = None  # (n_rows,) which of `stored` are limits
    missing: np.ndarray | None = None  # (n_rows,) cells that hold the file's own missing codes
    kind: Kind | None = None
    limit: str = ""  # the column's cell in a detection-limit row
    worded: pa.Array | None = None  # `cells` with labels in place of codes, if all have one
    shows_labels: bool = False  # whether downloads have those too
    may_list: bool = False  # whether 1,3 would be two options, as in a survey tool's export

    @property
    def match_key(self) -> str:
        """The name by which a column of new rows is matched to a fitted one."""
        return squeezed(self.name)

    def first_quoted(self, mask: np.ndarray) -> str:
        """Return the first of these cells in quotation marks, as an example for a remark."""
        return quoted(self.cells[int(mask.argmax())].as_py())

    def take(self, rows: np.ndarray) -> "Draft":
        arrays = {name: getattr(self, name) for name in ("cells", "stored", "censored", "missing")}
        return replace(self, **{n: a.take(rows) for n, a in arrays.items() if a is not None})


def names_a_site(name: str) -> bool:
    """Return whether a heading says that the column names the site or the person sampled."""
    return bool(_SITE.fullmatch(" ".join(name_words(name))))


def with_unique_names(drafts: Sequence[Draft], remarks: Remarks) -> list[Draft]:
    """Number the later columns that share a name, without taking another column's."""
    taken = {draft.name for draft in drafts}
    times: dict[str, int] = {}
    renamed = []
    for draft in drafts:
        name = draft.name
        if name in times:
            while name in taken:
                times[draft.name] += 1
                name = f"{draft.name} ({times[draft.name]})"
            taken.add(name)
            remarks.note("Columns that repeat a name were numbered: {}.", quoted(name))
        times.setdefault(name, 1)
        renamed.append(draft if name == draft.name else replace(draft, name=name))
    return renamed
