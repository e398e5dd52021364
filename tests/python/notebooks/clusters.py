# %% k-means, and a nearest-neighbour classifier
from collections import Counter

import numpy as np

rng = np.random.default_rng(5)
true_centres = np.array([[0, 0], [5, 1], [2, 6]])
X = np.vstack([rng.normal(centre, 1.2, (40, 2)) for centre in true_centres])
truth = np.repeat(np.arange(3), 40)

# %%
centres = X[rng.choice(len(X), 3, replace=False)]
for iteration in range(20):
    distances = np.linalg.norm(X[:, None] - centres[None], axis=2)
    labels = distances.argmin(axis=1)
    sums = np.zeros_like(centres)
    np.add.at(sums, labels, X)
    moved = sums / np.maximum(np.bincount(labels, minlength=3), 1)[:, None]
    if np.allclose(moved, centres):
        print("converged after", iteration)
        break
    centres = moved
inertia = sum(((X[labels == k] - centres[k]) ** 2).sum() for k in np.unique(labels))
sizes = sorted(Counter(labels).values())

# %%
train, test = np.split(rng.permutation(len(X)), [90])
squared = np.sum(X[test] ** 2, 1)[:, None] + np.sum(X[train] ** 2, 1) - 2 * X[test] @ X[train].T
votes = np.sort(truth[train][np.argpartition(squared, 5, axis=1)[:, :5]], axis=1)
predicted = np.apply_along_axis(lambda row: np.bincount(row).argmax(), 1, votes)
confusion = np.zeros((3, 3), dtype=int)
for actual, guess in zip(truth[test], predicted, strict=True):
    confusion[actual, guess] += 1
print("accuracy", round(np.trace(confusion) / confusion.sum(), 3))
print(confusion)
