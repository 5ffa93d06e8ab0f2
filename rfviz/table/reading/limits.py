"""How large a file may be."""

from rfviz.errors import InputError

MEGABYTE = 1024**2
MAX_BYTES = 500 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
MAX_ROWS = 2_000_000
MAX_COLUMNS = 60_000
MAX_CELLS = 110_000_000
MAX_SHEET_CELLS = 25_000_000  # a workbook's cells pass through Python one by one


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is {size / MEGABYTE:,.0f} MB, and the limit is "
            f"{MAX_BYTES // MEGABYTE:,} MB. Save fewer rows or columns."
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to {size / MEGABYTE:,.0f} MB, and the limit is "
            f"{MAX_UNPACKED_BYTES // MEGABYTE:,} MB. Save only the table you need, as CSV."
        )


def check_shape(n_rows: int, n_columns: int) -> None:
    for count, limit, what in (
        (n_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The table has at least {count:,} {what}, and the limit is {limit:,}. "
                "Save a smaller part of it."
            )
