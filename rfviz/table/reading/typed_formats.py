"""Tables whose columns have types of their own: DataFrames, Parquet, SPSS and Stata."""

import codecs
import io
import re
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyreadstat

from rfviz.errors import EncodingError, InputError
from rfviz.table.reading.dates import clock_text
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import trimmed
from rfviz.table.reading.limits import check_shape, check_unpacked
from rfviz.table.reading.names import code_text, tidy_name
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.table import number_texts


def draft_of(name: str, series: pd.Series) -> Draft:
    """Return a draft of a pandas column of any dtype."""
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        levels = draft_of(name, pd.Series(dtype.categories)).cells
        codes = series.cat.codes.to_numpy()
        cells = levels.take(pa.array(codes, mask=codes < 0))
        levels = tuple(levels.drop_null().to_pylist())
        return Draft(name, cells, kind="category", levels=levels, ordered=bool(dtype.ordered))
    if dtype.kind == "f":
        stored = _as_typed(series.to_numpy(np.float64, na_value=np.nan), dtype.itemsize)
        return Draft(name, number_texts(stored), stored)
    if dtype.kind in "iu":
        return Draft(name, _flat(pa.array(series)), series.to_numpy(np.float64, na_value=np.nan))
    if dtype.kind == "m":
        return replace(draft_of(name, series.dt.total_seconds()), unit="s")
    if dtype.kind != "O" or isinstance(dtype, pd.StringDtype):
        return Draft(name, _texts(series), kind="date" if dtype.kind == "M" else None)
    return Draft(name, _texts(series), np.array(list(map(_number, series.tolist())), dtype=float))


def _number(cell: Any) -> float:
    if isinstance(cell, np.floating | Decimal):
        return float(str(cell))  # its own shortest digits, whatever its width
    return float(cell) if isinstance(cell, Real) and not isinstance(cell, bool) else np.nan


def _as_typed(widened: np.ndarray, n_bytes: int) -> np.ndarray:
    """Return narrow floats by their shortest digits, or 0.1 would widen to 0.10000000149."""
    if n_bytes >= 8:
        return widened
    distinct, positions = np.unique(widened, return_inverse=True)
    narrow = distinct.astype(f"f{n_bytes}")
    digits = pa.array(narrow).cast(pa.string()) if n_bytes == 4 else pa.array(narrow.astype(str))
    return digits.cast(pa.float64()).to_numpy()[positions]


def _flat(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    array = array.cast(pa.string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _texts(series: pd.Series) -> pa.Array:
    if series.dtype == object:  # astype would try to decode bytes
        series = series.map(str, na_action="ignore")
    texts = _flat(pa.array(series.astype("str"), from_pandas=True))
    return pc.if_else(pc.equal(trimmed(texts), ""), None, texts)


def read_typed(
    kind: str, content: bytes, encoding: str | None, remarks: Remarks
) -> tuple[list[Draft], str | None]:
    """Return the columns of a Parquet, SPSS or Stata file, and the encoding of the last two."""
    remarks.note(f"Read as {'an' if kind == 'SPSS' else 'a'} {kind} file.")
    try:
        if kind == "Parquet":
            return _parquet(content), None
        charset = _iconv_name(encoding) if encoding else None
        drafts, declared = _spss_or_stata(kind, content, charset, remarks)
        return drafts, encoding or (declared or "utf-8").lower()
    except InputError:
        raise
    except Exception as error:  # the libraries raise many types for one cause
        if content.startswith(b"PARE") or b"ENCRYPTED" in content[:20]:
            raise InputError(
                f"The {kind} file is password-protected. Save a copy without the password."
            ) from error
        # ReadStat has no codes for its errors.
        if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
            claimed = f"{encoding} text" if encoding else "in the encoding that it declares"
            raise EncodingError(
                f"The text in the {kind} file is not {claimed}. Choose its encoding; cp1252 is "
                "usual for Western European languages."
            ) from error
        message = f"The {kind} file is damaged or was cut short. Export it again."
        raise InputError(message) from error


def _iconv_name(encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name
    except LookupError:
        raise InputError(f"{quoted(encoding)} is not an encoding. Try utf-8 or cp1252.") from None
    return "macintosh" if name == "mac-roman" else name.replace("euc_", "euc-")


def _parquet(content: bytes) -> list[Draft]:
    file = pq.ParquetFile(pa.BufferReader(content))
    metadata = file.metadata
    check_shape(metadata.num_rows, metadata.num_columns)
    check_unpacked(sum(metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)))
    table = file.read()
    table.validate(full=True)
    frame = table.to_pandas(ignore_metadata=True, integer_object_nulls=True)
    drafts = [draft_of(tidy_name(str(name)), series) for name, series in frame.items()]
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    return [replace(draft, is_key=draft.name in index) for draft in drafts]


def _spss_or_stata(
    kind: str, content: bytes, encoding: str | None, remarks: Remarks
) -> tuple[list[Draft], str | None]:
    def read(**how: Any) -> Any:
        reader: Any = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
        return reader(io.BytesIO(content), encoding=encoding, user_missing=kind == "SPSS", **how)

    _, metadata = read(metadataonly=True)
    check_shape(metadata.number_rows or 0, metadata.number_columns)
    frame, metadata = read()
    formats = {name: form or "" for name, form in metadata.original_variable_types.items()}
    if clocks := [name for name, form in formats.items() if re.match(r"[DM]?TIME", form)]:
        # Read again, as seconds: converted, they wrap at 24 hours.
        frame[clocks] = read(usecols=clocks, disable_datetime_conversion=True)[0][clocks]
    drafts = []
    for name, series in frame.items():
        narrow = metadata.readstat_variable_types[name] == "float" and series.dtype.kind == "f"
        draft = draft_of(tidy_name(name), series.astype(np.float32) if narrow else series)
        if name in clocks:  # only TIME also serves for the time of day
            hours = None if formats[name].startswith("TIME") else series.to_numpy() / 3_600
            draft = Draft(draft.name, _texts(series.map(clock_text, na_action="ignore")), hours)
        missing = np.zeros(len(series), bool)
        for codes in metadata.missing_ranges.get(name, ()):
            missing |= series.between(codes["lo"], codes["hi"]).to_numpy()
        if missing.any():
            remarks.note("The file's own missing codes were read as missing in {}.", name)
        labels = metadata.variable_value_labels.get(name, {})
        drafts.append(
            replace(
                draft,
                missing=missing,
                label=tidy_name(metadata.column_names_to_labels.get(name) or ""),
                value_labels=tuple((code_text(c), tidy_name(words)) for c, words in labels.items()),
                shows_labels=True,
                ordered=bool(labels) and metadata.variable_measure.get(name) == "ordinal",
            )
        )
    return drafts, metadata.file_encoding
