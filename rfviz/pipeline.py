"""The stages of an analysis, and the only place where they are wired together."""

import zlib
from collections.abc import Callable
from copy import copy
from dataclasses import fields, replace
from typing import Any

import numpy as np
from joblib import parallel_config

from rfviz import progress
from rfviz.cluster import ladder, maps
from rfviz.cluster.clustering import cluster
from rfviz.cluster.published import PublishedSpace
from rfviz.data import missingness, selection
from rfviz.data.features import Variable, encode
from rfviz.data.options import ReadOptions
from rfviz.data.reading import read
from rfviz.data.roles import suggest_roles
from rfviz.data.table import Source, Table
from rfviz.explain.profiles import profile
from rfviz.forest.diagnostics import diagnose
from rfviz.forest.growing import Recipe, grow
from rfviz.impute import accuracy
from rfviz.impute.imputation import impute
from rfviz.settings import Settings
from rfviz.staging import Shelf, Stage

STAGES: dict[str, Stage] = {}
RECIPE = tuple(field.name for field in fields(Recipe))


class Analysis:
    """One table under one set of settings. Stages are computed when first asked for.

    Parameters
    ----------
    data : Source or Table
        A file, or a table that has been read already.
    settings : Settings, optional
    n_jobs : int, default=-1
        Threads; -1 uses every core. It never changes a result.
    """

    def __init__(
        self, data: Source | Table, settings: Settings | None = None, n_jobs: int | None = -1
    ) -> None:
        self.data = data
        self.settings = settings or Settings()
        self.n_jobs = n_jobs
        self._shelf = Shelf()
        self._cells = self._shelf.cells(STAGES, self.settings, {})

    def with_settings(self, **changes: Any) -> "Analysis":
        """A copy that keeps the results which the changes do not touch."""
        changed = copy(self)
        changed.settings = replace(self.settings, **changes)
        changed._cells = self._shelf.cells(STAGES, changed.settings, self._cells)
        return changed

    def reread(self, options: ReadOptions) -> "Analysis":
        """Read the file another way, dropping the settings of columns that are then gone."""
        changed = self.with_settings(read=options)
        present, settings = changed.get("table").by_name, self.settings
        changes: dict[str, Any] = {}
        for name in ("roles", "keep_only", "leave_out"):
            changes[name] = {k: v for k, v in getattr(settings, name).items() if k in present}
        for name in ("guide", "impute_response"):
            changes[name] = getattr(settings, name) if getattr(settings, name) in present else None
        return changed.with_settings(**changes)

    def get(self, name: str) -> Any:
        """A stage's result, computing it and what it needs."""
        cell = self._cells[name]
        with cell.lock:
            if not cell.ready:
                with parallel_config(n_jobs=self.n_jobs):
                    cell.value = STAGES[name].compute(Inputs(self, name))
        return cell.value

    def has(self, name: str) -> bool:
        return self._cells[name].ready

    def peek(self, name: str) -> Any:
        """A stage's result if it has been computed, otherwise None."""
        return self._cells[name].value if self.has(name) else None

    def key(self, name: str) -> str:
        """Equal for two analyses of one table exactly when they share this stage's result."""
        return self._cells[name].key

    def column(self, name: str) -> tuple[Variable, np.ndarray]:
        """Any column's observed values in the rows in use."""
        columns, rows = [self.get("table")[name]], self.get("selection").rows
        return encode(columns, rows, common_limits=self.settings.common_limits).column(name)

    def notes(self) -> list[str]:
        """All that was decided or changed on the user's behalf, in the stages run so far."""
        results = [self.peek(name) for name in STAGES]
        notes = [note for result in results for note in getattr(result, "notes", ())]
        return list(dict.fromkeys([*self.get("table").doubts, *notes]))


class Inputs:
    """What a stage may see: as attributes, the stages and settings that it declared."""

    def __init__(self, analysis: Analysis, name: str) -> None:
        self._analysis, self._name = analysis, name

    def __getattr__(self, name: str) -> Any:
        stage = STAGES[self._name]
        if name in stage.upstream:
            return self._analysis.get(name)
        if name in stage.settings:
            return getattr(self._analysis.settings, name)
        raise AttributeError(f"Stage {self._name} did not declare {name}")

    @property
    def data(self) -> Source | Table:
        return self._analysis.data

    def rng(self) -> np.random.Generator:
        """From the user's seed and the stage's name, so the order of work changes nothing."""
        return np.random.default_rng([self.seed, zlib.crc32(self._name.encode())])


def stage(*needs: str) -> Callable[[Callable[[Inputs], Any]], Callable[[Inputs], Any]]:
    """Declare a stage, named after its function, with the stages and settings that it needs."""

    def register(compute: Callable[[Inputs], Any]) -> Callable[[Inputs], Any]:
        upstream = tuple(name for name in needs if name in STAGES)
        settings = tuple(name for name in needs if name not in STAGES)
        STAGES[compute.__name__.lstrip("_")] = Stage(compute, upstream, settings)
        return compute

    return register


@stage("read")
def _table(given: Inputs) -> Table:
    progress.report("Reading the file")
    return given.data if isinstance(given.data, Table) else read(given.data, given.read)


@stage("table")
def _suggested_roles(given: Inputs) -> Any:
    return suggest_roles(given.table)


@stage("table", "suggested_roles", "roles", "keep_only", "leave_out", "keep_sparse_rows")
def _selection(given: Inputs) -> Any:
    return selection.select(
        given.table,
        given.suggested_roles,
        roles=given.roles,
        keep_only=given.keep_only,
        leave_out=given.leave_out,
        keep_sparse_rows=given.keep_sparse_rows,
    )


@stage("table", "selection")
def _row_names(given: Inputs) -> Any:
    return selection.row_names(given.table, given.selection)


@stage("table", "selection", "row_names")
def _missingness(given: Inputs) -> Any:
    columns = [given.table[name] for name in given.selection.named("use")]
    selection.check_size(len(given.selection.rows), given.selection.named("use"))
    return missingness.summarise(columns, given.selection.rows, given.row_names)


@stage("table", "selection", "common_limits")
def _features(given: Inputs) -> Any:
    columns = [given.table[name] for name in given.selection.named("use")]
    return encode(columns, given.selection.rows, common_limits=given.common_limits)


@stage("table", "selection", "features", "common_limits")
def _observed(given: Inputs) -> Any:
    """The columns that profiles show: those in use, then the described ones."""
    columns = [given.table[name] for name in given.selection.named("describe")]
    described = encode(columns, given.selection.rows, common_limits=given.common_limits)
    return given.features.beside(described)


def _response(given: Inputs, name: str | None) -> selection.Response | None:
    return selection.response(given.table[name], given.selection.rows) if name else None


@stage("table", "selection", "features", "imputer", "impute_response", "seed")
def _imputation(given: Inputs) -> Any:
    response = _response(given, given.impute_response) if given.imputer == "proximity" else None
    return impute(given.features, given.imputer, int(given.rng().integers(2**32)), response)


@stage("imputation", "seed")
def _accuracy(given: Inputs) -> Any:
    (result,) = progress.each(
        "Testing the filling on hidden values",
        lambda rng: accuracy.measure(given.imputation, rng),
        [given.rng()],
    )
    return result


@stage("table", "selection", "imputation", "guide", "seed", *RECIPE)
def _forest(given: Inputs) -> Any:
    columns = [name for name in given.selection.named("use") if name != given.guide]
    selection.check_size(len(given.selection.rows), columns)
    guide = _response(given, given.guide)
    recipe = Recipe(**{name: getattr(given, name) for name in RECIPE})
    return grow(given.imputation.filled.without(given.guide), recipe, given.rng(), guide)


@stage("forest", "seed")
def _diagnostics(given: Inputs) -> Any:
    return diagnose(given.forest, given.rng())


@stage("forest")
def _mds(given: Inputs) -> Any:
    return maps.mds(given.forest)


@stage("forest", "seed")
def _umap_2d(given: Inputs) -> Any:
    return maps.umap(given.forest, 2, given.rng())


@stage("forest", "seed")
def _umap_3d(given: Inputs) -> Any:
    return maps.umap(given.forest, 3, given.rng())


@stage("forest", "dissimilarity", "seed")
def _ladder(given: Inputs) -> Any:
    return ladder.Ladder(PublishedSpace(given.forest, given.dissimilarity), given.rng())


@stage("imputation", "forest", "ladder", "guide")
def _unfitted(given: Inputs) -> Any:
    """The rows of a long table that the forests were not grown on."""
    values = np.delete(given.imputation.filled.without(given.guide).values, given.forest.fitted, 0)
    return given.ladder.space.locate(values) if len(values) else None


@stage("ladder", "max_k")
def _scan(given: Inputs) -> Any:
    return ladder.scan(given.ladder, given.max_k)


@stage("scan")
def _suggested_k(given: Inputs) -> int:
    return int(given.scan.scores["silhouette"].idxmax())


@stage("selection", "ladder", "unfitted", "suggested_k", "n_clusters")
def _clustering(given: Inputs) -> Any:
    k = given.n_clusters or given.suggested_k
    return cluster(given.ladder, k, len(given.selection.rows), given.unfitted)


@stage("forest", "clustering", "seed")
def _heatmap(given: Inputs) -> Any:
    return maps.heatmap(given.forest, given.clustering.labels, given.rng())


@stage("observed", "forest", "clustering", "row_names")
def _profiles(given: Inputs) -> Any:
    return profile(given.observed, given.forest.features.names, given.clustering, given.row_names)


@stage("clustering")
def _names(given: Inputs) -> list[str]:
    return [f"Cluster {i + 1}" for i in range(given.clustering.k)]
