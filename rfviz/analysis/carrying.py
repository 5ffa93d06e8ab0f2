"""Carrying names, notes and merges over to clusters that are plainly the same as before."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rfviz import text
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.statistics import cross_table
from rfviz.errors import InputError
from rfviz.table.options import ByName, Layout
from rfviz.table.selection import InUse

PLAINLY_SAME = 0.8  # of the rows in either cluster are in both, counting rows that both runs had
LEAST_KNOWN = 0.5  # of the present cluster's rows, so that a few old rows do not name many new ones


@dataclass(frozen=True, eq=False, repr=False)
class Membership:
    """Which rows of the file were in which cluster."""

    fingerprint: str
    layout: Layout
    file_rows: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, clustering: Clustering, used: InUse) -> "Membership":
        return cls(clustering.fingerprint, used.layout, used.file_rows, clustering.labels)

    def __repr__(self) -> str:
        return self.fingerprint

    def added_to(self, earlier: Sequence["Membership"]) -> tuple["Membership", ...]:
        """Return the earlier memberships with this one, the latest, at their head."""
        return (self, *(other for other in earlier if other.fingerprint != self.fingerprint))

    def shared_rows(self, other: "Membership") -> tuple[np.ndarray, np.ndarray]:
        """Return where the rows that both have lie among ours, and among the other's."""
        theirs = other.file_rows if self.layout.has_the_rows_of(other.layout) else np.zeros(0)
        return np.intersect1d(self.file_rows, theirs, return_indices=True)[1:]

    def counterparts(self, earlier: "Membership") -> dict[int, int]:
        """Return, for each cluster that has one, the earlier cluster that is plainly the same."""
        ours, theirs = self.shared_rows(earlier)
        if not len(ours):
            return {}
        sizes = np.bincount(self.labels)
        both = cross_table(self.labels[ours], earlier.labels[theirs], len(sizes))
        either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
        same = (both >= PLAINLY_SAME * either) & (both >= LEAST_KNOWN * sizes[:, None])
        return {int(now): int(before) for now, before in np.argwhere(same)}


def merge_plan(n_parts: int, sets: Sequence[Sequence[int]]) -> tuple[int, ...]:
    """Return where each cluster goes when the clusters of each set, counted from 0, become one."""
    target = np.arange(n_parts)
    for parts in sets:
        if not all(0 <= part < n_parts for part in parts):
            raise InputError(f"Only clusters 1 to {n_parts} can be merged.")
        joined = np.isin(target, target[list(parts)])
        target[joined] = target[joined].min()
    plan = np.unique(target, return_inverse=True)[1]
    if not plan.any():
        raise InputError("Merging all the clusters would leave only one. Keep at least two.")
    return tuple(plan.tolist())


def carried_merges(
    parts: Membership, earlier: Sequence[Membership], merges: Mapping[str, tuple[int, ...]]
) -> tuple[int, ...] | None:
    """Return the latest plan that was made for clusters which are all plainly these."""
    n_parts = parts.labels.max() + 1
    for other in earlier:
        plan = merges.get(other.fingerprint, ())
        same = parts.counterparts(other)
        if len(plan) == len(same) == n_parts:
            targets = [plan[same[i]] for i in range(n_parts)]
            return tuple(list(dict.fromkeys(targets)).index(target) for target in targets)
    return None


@dataclass(frozen=True)
class Annotations:
    """What the analyst wrote about each cluster; empty where nothing."""

    names: tuple[str, ...]
    comments: tuple[str, ...]
    notes: tuple[str, ...] = ()

    def over(self, suggested: Sequence[str]) -> list[str]:
        """Return each cluster's name: the analyst's, or else the suggested one."""
        return [own or other for own, other in zip(self.names, suggested, strict=True)]


def annotations_of(
    present: Membership, names: ByName, comments: ByName, named_before: Sequence[Membership]
) -> Annotations:
    """Return what was written on these clusters, or else on the latest that were plainly them."""

    def written(about: Membership) -> list[tuple[str, str]]:
        blank = ("",) * (about.labels.max() + 1)
        texts = (given.get(about.fingerprint, blank) for given in (names, comments))
        return list(zip(*texts, strict=True))

    entries = written(present)
    notes = []
    if named_before and present.fingerprint not in {*names, *comments}:
        for other in reversed(named_before):
            for ours, theirs in present.counterparts(other).items():
                entries[ours] = written(other)[theirs]
        if carried := [str(i + 1) for i, entry in enumerate(entries) if any(entry)]:
            one = len(carried) == 1
            notes.append(
                f"Your names and notes were carried over to cluster{'' if one else 's'} "
                f"{text.listing(carried, 12)}, which {'has' if one else 'have'} nearly the same "
                "rows as before."
            )
        if left := [old for old in written(named_before[0]) if any(old) and old not in entries]:
            listed = text.listing(f"“{name}”" if name else "a note" for name, _ in left)
            notes.append(f"Kept with the earlier clusters, which have no match here: {listed}.")
    own_names, own_comments = zip(*entries, strict=True)
    return Annotations(own_names, own_comments, tuple(notes))
