"""The published method, from end to end. This is the code that runs for `method="published"`.

It follows Breiman (2001) and Shi and Horvath (2006), with missForest (Stekhoven and Bühlmann 2012)
and PAM (Kaufman and Rousseeuw 1987). The rules for ties and for new rows are rfviz's own.

    data = Dataset(values, encodings)  # NaN where missing; an Encoding for each column
    imputation = impute(data, "missforest", seed)                   # 1: fill the missing values
    training = TrainingData.of(imputation.filled, ForestParams(method="published"), rng)
    forest = grow_forests(training, rng)                            # 2, 3: real against synthetic
    space = PublishedSpace(forest, "sqrt")                          # 4, 5: dissimilarities
    partition = space.partition(n_clusters)                         # 6, 7: PAM
    placement = space.place(partition, imputation.fill(new_rows))   # 8: new rows

`TrainingData` samples a long table and recodes its numbers, in order, for the trees. The rows that
it keeps are the "fitted" rows; any others are placed like new ones.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from rfviz.core.cluster import pam
from rfviz.core.cluster.space import Partition, Placement, as_probabilities
from rfviz.core.dataset import Guide
from rfviz.core.forest.batches import TreeBatch, forest_batches
from rfviz.core.forest.growing import Forest, TrainingData, fit_trees
from rfviz.core.forest.proximity import dissimilarity
from rfviz.core.impute.baseline import fill_typical
from rfviz.core.impute.by_proximity import impute_by_proximity
from rfviz.core.impute.imputation import Data, Imputation
from rfviz.core.impute.missforest import missforest
from rfviz.core.params import DEFAULT_IMPUTER, Dissimilarity, Imputer
from rfviz.core.statistics import gower


def impute(
    data: Data, imputer: Imputer | None, seed: int, guide: Guide | None = None
) -> Imputation[Data]:
    """Step 1: fill the missing values. Observed ones never change. Both methods start here.

    A `guide` holds known classes, which only imputation by proximity learns from.
    """
    # A single column has nothing to be predicted from.
    imputer = "median" if data.n_columns < 2 else (imputer or DEFAULT_IMPUTER)
    if not data.missing.any():
        return Imputation(imputer, seed, guide, data, data.values)
    if imputer == "missforest":
        return Imputation(imputer, seed, guide, data, *missforest(data, seed))
    if imputer == "proximity":
        return Imputation(imputer, seed, guide, data, *impute_by_proximity(data, seed, guide))
    return Imputation(imputer, seed, guide, data, fill_typical(data))


def grow_forests(training: TrainingData, rng: np.random.Generator) -> Forest:
    """Steps 2 and 3: grow forests that tell the real rows from synthetic ones."""
    params = training.params

    def batches() -> Iterator[TreeBatch]:
        for forest_rng in rng.spawn(params.n_forests):
            # Step 2: stack the real rows (class 1) on as many fresh synthetic ones (class 0). Each
            # synthetic column is drawn independently, so only the real rows have any structure.
            task = training.task(forest_rng)
            # Step 3: grow scikit-learn's trees on that task, each on a bootstrap draw.
            yield from forest_batches([(task, params.n_trees)], params, forest_rng)

    # The batches are grown in parallel, and every real row goes down every tree.
    return fit_trees(training, batches(), n_tested=params.n_forests)


class PublishedSpace:
    """Steps 4 to 8: PAM directly on the forests' dissimilarity. `Space` has the interface."""

    vectors = None  # the refined method's eigenvectors, which this one does without

    def __init__(self, forest: Forest, kind: Dissimilarity) -> None:
        self.forest = forest
        self._kind = kind
        self._built = np.empty(0, dtype=int)  # BUILD's medoids for k start with those for k - 1

    @cached_property
    def _matrix(self) -> np.ndarray:
        # Step 4: the proximity q of two rows is the share of the trees in which they share a leaf.
        proximity = self.forest.proximity.dense()
        # Step 5: their dissimilarity is sqrt(1 - q), or 1 - q.
        return dissimilarity(proximity, self._kind)

    def partition(self, n_clusters: int) -> Partition:
        # Step 6: BUILD adds the medoids one at a time, and SWAP exchanges them while that helps.
        built = self._built = pam.build(self._matrix, n_clusters, start=self._built)
        medoids = pam.swap(self._matrix, built[:n_clusters])
        distances = self._matrix[medoids].T
        # Step 7: a row that is equally near to several medoids joins the cluster with the highest
        # mean proximity, or failing that the medoid with the most similar values.
        labels, settled_by = pam.break_ties(
            pam.nearest(distances),
            self.forest.proximity.times,
            lambda _members: self._similarity(self.forest.data.values, medoids),
        )
        return Partition(
            medoids,
            labels,
            cost=float(distances.min(axis=1).mean(dtype=float)),
            n_tied=int((settled_by == 0).sum()),  # by the mean proximity
            n_by_gower=int((settled_by > 0).sum()),  # by the values
        )

    def place_fitted(self, partition: Partition) -> Placement:
        """Give each fitted row probabilities: its mean proximity to each cluster's other rows."""
        members = partition.members  # (n_fitted, k), true in each row's own cluster
        to_others = self.forest.proximity.times(members) - members  # less its 1 with itself
        n_others = members.sum(axis=0) - members
        closeness = np.where(n_others > 0, to_others / np.maximum(n_others, 1), 0)
        return Placement(partition.labels, as_probabilities(closeness))

    def place(self, partition: Partition, located: np.ndarray) -> Placement:
        """Step 8: pass new, filled rows down the trees, and give each to its nearest medoid."""
        proximity = self.forest.proximity
        fitted = self.place_fitted(partition)
        weights = pam.mean_weights(partition.members)
        labels = []
        probabilities = []
        for values, _, leaves in self.forest.route(located):  # in chunks
            closeness = proximity.times(weights, leaves)  # the mean proximity to each cluster
            candidates = pam.nearest(-proximity.to_rows(leaves, partition.medoids))
            candidates = pam.narrow(candidates, closeness)  # ties are settled as in step 7
            candidates = pam.narrow(candidates, self._similarity(values, partition.medoids))
            nearest = candidates.argmax(axis=1)
            shares = as_probabilities(closeness)
            # A row that the trees cannot tell from a fitted one gets that row's answer.
            twins = proximity.twins(leaves)
            labels.append(np.where(twins >= 0, fitted.labels[twins], nearest))
            probabilities.append(np.where(twins[:, None] >= 0, fitted.probabilities[twins], shares))
        return Placement(np.concatenate(labels), np.concatenate(probabilities))

    def locate(self, values: np.ndarray) -> np.ndarray:
        """Return the rows unchanged: all the work of placing them depends on the medoids."""
        return values

    def distances(self, rows: np.ndarray) -> np.ndarray:
        return self._matrix[np.ix_(rows, rows)]

    def _similarity(self, values: np.ndarray, medoids: np.ndarray) -> np.ndarray:
        return -gower(values, self.forest.data.values[medoids], self.forest.data)
