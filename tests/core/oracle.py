"""Runs in scikit-learn-extra's own environment: matrices in, its PAM's answers out."""

import json
import sys

import numpy as np
from sklearn_extra.cluster import KMedoids

answers = []
for matrix, k in json.load(sys.stdin):
    model = KMedoids(k, metric="precomputed", method="pam", init="build").fit(np.array(matrix))
    answers.append([sorted(model.medoid_indices_.tolist()), float(model.inertia_)])
json.dump(answers, sys.stdout)
