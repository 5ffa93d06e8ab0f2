"""How much memory an analysis takes, from the table's shape alone."""

from rfviz.analysis import memory
from rfviz.analysis.settings import MAX_LEAF_ENTRIES, Settings
from rfviz.core.params import MAX_FITTED_ROWS, ForestParams
from rfviz.errors import InputError
from rfviz.table.table import Table

BYTES_PER_LEAF_ENTRY = 20
BYTES_PER_CELL = 50  # its text and value, coded and filled
UNDOING_SHARE = 1 / 8  # of the free memory


def _pair_bytes(fitted: int, method: str) -> int:
    return 8 * fitted**2 if method == "published" else 0


def bytes_held(table: Table | None, settings: Settings) -> int:
    """Return roughly how much memory one finished analysis holds."""
    n_rows, n_columns = (table.n_rows, len(table.columns)) if table else (0, 0)
    fitted = min(n_rows, MAX_FITTED_ROWS)
    leaves = BYTES_PER_LEAF_ENTRY * fitted * settings.n_forests * settings.n_trees
    return BYTES_PER_CELL * n_rows * n_columns + leaves + _pair_bytes(fitted, settings.method)


def room_for_undoing() -> int:
    return int(UNDOING_SHARE * memory.available())


def check_memory(n_rows: int, n_columns: int, params: ForestParams) -> None:
    """Refuse forests that cannot fit, before growing any."""
    fitted = min(n_rows, MAX_FITTED_ROWS)
    n_trees = params.n_forests * params.n_trees
    fixed = 24 * fitted * n_columns + 250 * n_rows + _pair_bytes(fitted, params.method)
    free = memory.available()
    most = min(MAX_LEAF_ENTRIES, (free - fixed) // BYTES_PER_LEAF_ENTRY) // fitted
    if n_trees > most:
        advice = (
            f"Lower the forests or the trees to {most:,} trees in all."
            if most >= 100
            else "Use fewer rows or columns, or close other programs."
        )
        raise InputError(f"{n_trees:,} trees on {fitted:,} rows would not fit in memory. {advice}")
