"""scikit-learn estimators over the same pipeline as the dashboard and the command line."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rfviz.analysis import stages
from rfviz.analysis.assigning import Assignment
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.core.parallel import threads
from rfviz.core.params import Dissimilarity, Imputer, Method, Reference
from rfviz.present.wording.method import imputation_notes
from rfviz.table.features import Variable, encode_as
from rfviz.table.frames import from_frame
from rfviz.table.options import ReadOptions
from rfviz.table.table import Column, Table
from rfviz.table.unfillable import worded_cells

Seed = int | np.random.RandomState | None


class _TableEstimator(BaseEstimator):
    random_state: Seed

    def _table(self, X: Any, *, reset: bool) -> Table:
        if not isinstance(X, pd.DataFrame):
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return from_frame(pd.DataFrame(X))

    def _seed(self) -> int:
        """Return the seed. A whole number is the seed itself, as in the dashboard."""
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class MissForest(OneToOneFeatureMixin, TransformerMixin, _TableEstimator):
    """Fill missing values in numbers and categories with random forests.

    Observed cells never change. Dates, free text and empty columns pass through as they are.

    Parameters
    ----------
    random_state : int, RandomState or None, default=None
    n_jobs : int or None, default=-1
        Threads. It never changes the result.

    Attributes
    ----------
    n_iter_ : int
        Sweeps over the incomplete columns; 0 if nothing was missing.
    notes_ : list of str
        What was done, in plain sentences.

    Examples
    --------
    >>> frame = pd.DataFrame({"size": [1, 1, 1, None, 9, 9, 9, 9], "kind": list("aaaabbbb")})
    >>> MissForest(random_state=0).fit_transform(frame)["size"].tolist()
    [1.0, 1.0, 1.0, 1.0, 9.0, 9.0, 9.0, 9.0]
    """

    def __init__(self, *, random_state: Seed = None, n_jobs: int | None = -1) -> None:
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from `X`, a DataFrame or array of shape (n_rows, n_columns). `y` is ignored."""
        table = self._table(X, reset=True)
        settings = Settings(
            imputer="missforest", field="general", keep_codes=True, keep_sparse_rows=True
        )
        analysis = Analysis(table, settings, self.n_jobs)
        # A column that would be left out of a clustering is still worth filling.
        roles = analysis.get(stages.selection).roles
        wanted = [
            c.name
            for c in table.columns
            if c.kind in ("number", "category") and (roles[c.name] != "id" or c.missing.any())
        ]
        analysis = analysis.with_settings(roles=dict.fromkeys(wanted, "use"), seed=self._seed())
        self._imputation = analysis.get(stages.imputation)
        observed = self._imputation.observed
        self._positions = [list(table.by_name).index(name) for name in observed.names]
        self.n_iter_ = len(self._imputation.changes)
        self.notes_ = imputation_notes("missforest", observed.missing.sum(axis=0))
        return self

    def transform(self, X: Any) -> Any:
        """Return a filled copy of `X`: a DataFrame for a DataFrame, otherwise an array."""
        check_is_fitted(self)
        table = self._table(X, reset=False)
        variables = self._imputation.observed.variables
        columns = [table.columns[j] for j in self._positions]
        values = np.empty((table.n_rows, len(columns)))
        for j, column in enumerate(columns):
            values[:, j] = encode_as(variables[j], column, np.arange(table.n_rows))
        with threads(self.n_jobs):
            filled = self._imputation.fill(values)

        result = X.copy() if isinstance(X, pd.DataFrame) else pd.DataFrame(np.asarray(X))
        for j, (position, column) in enumerate(zip(self._positions, columns, strict=True)):
            if column.missing.any():
                series = _filled(result.iloc[:, position], column, variables[j], filled[:, j])
                result.isetitem(position, series)
        return result if isinstance(X, pd.DataFrame) else result.to_numpy(copy=True)


def _filled(series: pd.Series, column: Column, variable: Variable, filled: np.ndarray) -> pd.Series:
    """Return the filled series, in its dtype if possible, and with each level as it was given."""
    cells = series.to_numpy(dtype=object, copy=True)
    missing = column.missing & ~worded_cells(column, np.arange(len(cells)) + 1)
    if variable.levels:
        as_given = dict(zip(column.shown(~missing), cells[~missing], strict=True))
        new = [as_given.get(level, level) for level in map(variable.show, filled[missing])]
    else:
        new = [variable.censored_text(value) or value for value in filled[missing]]
    cells[missing] = new
    result = pd.Series(cells, series.index)
    if isinstance(series.dtype, pd.CategoricalDtype):
        unseen = [level for level in dict.fromkeys(new) if level not in series.cat.categories]
        return result.astype(series.cat.add_categories(unseen).dtype)
    try:
        return result.astype(series.dtype)
    except (TypeError, ValueError):
        return result


class RFClustering(ClusterMixin, _TableEstimator):
    """Cluster a table with unsupervised random forests and PAM.

    Text and missing values are allowed. ID-like and constant columns, and rows with almost no
    values, are left out as in the dashboard, and `notes_` says so.

    Parameters
    ----------
    n_clusters : int or None, default=None
        None uses the suggested number.
    field : {"general", "water", "survey", "omics"} or None, default="general"
        The kind of study, which sets the defaults. None guesses it, as the dashboard does.
    method : {"refined", "published"}, default="refined"
    n_forests : int, default=10
    n_estimators : int, default=200
        Trees per forest.
    reference : {"marginal", "uniform"}, default="marginal"
        How the synthetic rows are drawn.
    max_features : int or None, default=None
        Columns tried per split; None is the square root of their number.
    min_samples_leaf : int, default=1
    dissimilarity : {"sqrt", "linear"}, default="sqrt"
        ``sqrt(1 - q)``, or R's ``1 - q``.
    imputer : {"missforest", "proximity", "median"} or None, default=None
        None is missForest.
    random_state : int, RandomState or None, default=None
    n_jobs : int or None, default=-1
        Threads. It never changes the result.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
        Counted from 0; -1 for a row that was left out.
    confidence_ : ndarray of shape (n_rows,)
        Each row's probability of its own cluster; NaN for a row that was left out.
    medoid_indices_ : ndarray of shape (n_clusters,)
    n_clusters_ : int
    suggested_k_ : int
    shortlist_ : list of int
        Up to three numbers of clusters: the suggested one, and then others from coarse to fine.
    verdict_ : {"groups", "continuum", "none"}
    notes_ : list of str
        What was decided or changed, in plain sentences.

    Examples
    --------
    >>> frame = load_iris(as_frame=True).data
    >>> model = RFClustering(n_clusters=3, n_estimators=20, random_state=0).fit(frame)
    >>> sorted(set(model.labels_.tolist()))
    [0, 1, 2]
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        field: str | None = "general",
        method: Method = Settings.method,
        n_forests: int = Settings.n_forests,
        n_estimators: int = Settings.n_trees,
        reference: Reference = Settings.reference,
        max_features: int | None = None,
        min_samples_leaf: int = Settings.leaf_size,
        dissimilarity: Dissimilarity = Settings.dissimilarity,
        imputer: Imputer | None = None,
        random_state: Seed = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.field = field
        self.method = method
        self.n_forests = n_forests
        self.n_estimators = n_estimators
        self.reference = reference
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.dissimilarity = dissimilarity
        self.imputer = imputer
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster `X`, a DataFrame or array of shape (n_rows, n_columns). `y` is ignored."""
        settings = Settings(
            n_clusters=self.n_clusters,
            field=self.field,
            method=self.method,
            n_forests=self.n_forests,
            n_trees=self.n_estimators,
            reference=self.reference,
            max_features=self.max_features,
            leaf_size=self.min_samples_leaf,
            dissimilarity=self.dissimilarity,
            imputer=self.imputer,
            seed=self._seed(),
        )
        table = self._table(X, reset=True)
        analysis = Analysis(table, settings, self.n_jobs)
        with analysis.meanwhile(stages.evidence, gently=True):
            clustering = analysis.get(stages.clustering)
        rows = analysis.get(stages.selection).rows
        self.labels_ = _in_all_rows(clustering.labels, rows, table, -1)
        self.confidence_ = _in_all_rows(clustering.confidence, rows, table, np.nan)
        self.medoid_indices_ = rows[clustering.medoids]
        self.n_clusters_ = clustering.k
        self.suggested_k_ = analysis.get(stages.suggestion).k
        self.shortlist_ = analysis.get(stages.suggestion).shortlist
        self.verdict_ = analysis.get(stages.verdict).verdict
        analysis.get(stages.filling)
        analysis.get(stages.cautions)
        self.notes_ = analysis.notes()
        self._assigner = analysis.get(stages.assigner)
        self._columns = list(table.by_name)
        return self

    def assign(self, X: Any) -> pd.DataFrame:
        """Give new rows to the clusters, and say which are unlike theirs.

        A DataFrame's columns are matched by name, whatever their order, case or spacing; an
        array's by position. Whatever had to be done about a mismatch is given as a warning.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)

        Returns
        -------
        DataFrame of shape (n_rows, 3)
            ``label`` (-1 for a row with too few values), ``confidence``, and ``unusual``, which
            is empty or says why the row is unlike its cluster.
        """
        new = self._assign(X)
        columns = {
            "label": _in_all_rows(new.labels, new.rows, new.table, -1),
            "confidence": _in_all_rows(new.confidence, new.rows, new.table, np.nan),
            "unusual": new.unusual,
        }
        return pd.DataFrame(columns, X.index if isinstance(X, pd.DataFrame) else None)

    def predict(self, X: Any) -> np.ndarray:
        """Return the ``label`` of `assign`, as an array of shape (n_rows,)."""
        return self.assign(X)["label"].to_numpy(copy=True)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities, of shape (n_rows, n_clusters); equal for a row left out."""
        new = self._assign(X)
        return _in_all_rows(new.probabilities, new.rows, new.table, 1 / self.n_clusters_)

    def _assign(self, X: Any) -> Assignment:
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            table = from_frame(X)
        else:
            unnamed = self._table(X, reset=False)
            pairs = zip(unnamed.columns, self._columns, strict=True)
            columns = tuple(replace(column, name=name) for column, name in pairs)
            table = Table("table", columns, unnamed.file_rows, ReadOptions())
        with threads(self.n_jobs):
            assignment = self._assigner.assign(table, self._assigner.match(table, {}))
        for note in assignment.mismatches:
            warnings.warn(note, UserWarning, stacklevel=3)
        return assignment


def _in_all_rows(values: np.ndarray, rows: np.ndarray, table: Table, other: float) -> np.ndarray:
    """Return the values of these rows among all the table's, with `other` in the rest."""
    result = np.full((table.n_rows, *values.shape[1:]), other)
    result[rows] = values
    return result
