"""How large a file may be."""

MAX_BYTES = 500 * 1000**2
MAX_ROWS = 2_000_000
MAX_COLUMNS = 50_000
