"""Tables whose columns have types of their own: DataFrames, Parquet, SPSS and Stata."""

import io
from collections.abc import Callable
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyreadstat

from rfviz.data.reading.draft import Draft, tidy_name
from rfviz.data.reading.grid import trimmed
from rfviz.data.reading.limits import check_shape, check_unpacked
from rfviz.data.reading.remarks import Remarks
from rfviz.data.table import number_texts
from rfviz.errors import InputError


def draft_of(name: str, series: pd.Series) -> Draft:
    """A pandas column of any dtype."""
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        levels = draft_of(name, pd.Series(dtype.categories)).cells
        codes = series.cat.codes.to_numpy()
        return Draft(
            name,
            levels.take(pa.array(codes, mask=codes < 0)),
            kind="category",
            levels=tuple(levels.drop_null().to_pylist()),
            ordered=bool(dtype.ordered),
        )
    if dtype.kind in "iuf":
        stored = series.to_numpy(np.float64, na_value=np.nan)
        if dtype.kind == "f":
            return Draft(name, number_texts(stored), stored)
        return Draft(name, _flat(pa.array(series)), stored)
    if dtype.kind == "m":
        return replace(draft_of(name, series.dt.total_seconds()), unit="s")
    if dtype.kind != "O" or isinstance(dtype, pd.StringDtype):
        return Draft(name, _texts(series), kind="date" if dtype.kind == "M" else None)
    cells = series.tolist()
    is_number = [isinstance(cell, Real) and not isinstance(cell, bool) for cell in cells]
    stored = np.full(len(cells), np.nan)
    stored[is_number] = series[is_number].to_numpy(np.float64)
    return Draft(name, _texts(series), stored)


def _flat(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    array = array.cast(pa.string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _texts(series: pd.Series) -> pa.Array:
    if series.dtype == object:  # astype would try to decode bytes
        series = series.map(str, na_action="ignore")
    texts = _flat(pa.array(series.astype("str"), from_pandas=True))
    return pc.if_else(pc.equal(trimmed(texts), ""), None, texts)


def read_typed(kind: str, content: bytes, remarks: Remarks) -> list[Draft]:
    """The columns of a Parquet, SPSS or Stata file."""
    remarks.note(f"Read as {'an' if kind == 'SPSS' else 'a'} {kind} file.")
    try:
        if kind == "Parquet":
            return _parquet(content)
        reader = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
        return _labelled(reader, content, kind == "SPSS", remarks)
    except InputError:
        raise
    except Exception as error:  # the libraries raise many types for one cause
        if content.startswith(b"PARE") or b"ENCRYPTED" in content[:20]:
            raise InputError(
                f"The {kind} file is password-protected. Save a copy without the password."
            ) from error
        raise InputError(
            f"The {kind} file is damaged or was cut short. Export it again."
        ) from error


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


def _labelled(
    reader: Callable[..., Any], content: bytes, keep_codes: bool, remarks: Remarks
) -> list[Draft]:
    _, metadata = reader(io.BytesIO(content), metadataonly=True)
    check_shape(metadata.number_rows or 0, metadata.number_columns)
    frame, metadata = reader(io.BytesIO(content), user_missing=keep_codes)
    drafts = []
    for name, series in frame.items():
        draft = draft_of(tidy_name(name), series)
        gaps = np.zeros(len(series), bool)
        for codes in metadata.missing_ranges.get(name, ()):
            gaps |= series.between(codes["lo"], codes["hi"]).to_numpy()
        if gaps.any():
            remarks.note("The file's own missing codes were read as gaps in {}.", name)
        labels = metadata.variable_value_labels.get(name, {})
        answers = series[~gaps & draft.cells.is_valid().to_numpy(zero_copy_only=False)]
        # A scale labelled only at its ends, or an age with a label for 99, stays a number.
        if labels and len(answers) and answers.isin(labels).all():
            remarks.note("Value labels stand in for the codes in {}.", name)
            labels = {code: tidy_name(label) or str(code) for code, label in labels.items()}
            draft = replace(
                draft,
                cells=pc.coalesce(_texts(series.map(labels)), draft.cells),
                kind="category",
                levels=tuple(labels[code] for code in sorted(answers.unique())),
                ordered=metadata.variable_measure.get(name) == "ordinal",
            )
        drafts.append(replace(draft, gaps=gaps))
    return drafts
