"""Finds the communities of a graph from the smallest eigenvectors of its normalised Laplacian."""

import numpy as np

import gpula
from gpula import sparse

GROUPS = 5
nodes = 500_000 if gpula.current_device().type == "gpu" else 5_000

# Each node makes 12 links, three quarters of them within its own community.
random = np.random.default_rng(0)
community = np.arange(nodes) % GROUPS
sources = np.repeat(np.arange(nodes), 12)
targets = random.integers(nodes, size=sources.size)
is_inside = random.random(sources.size) < 0.75
targets[is_inside] += community[sources[is_inside]] - community[targets[is_inside]]
links = sparse.csr_array((np.ones(sources.size), (sources, targets)), (nodes, nodes))
links = links + links.T

weights = sparse.diags_array(links.sum(axis=1) ** -0.5)
laplacian = sparse.eye_array(nodes) - weights @ links @ weights
values, vectors = sparse.linalg.eigsh(laplacian, GROUPS, which="SM", tol=1e-6)
print("smallest eigenvalues:", values.to_numpy().round(4))

# Communities lie in nearly orthogonal directions. Each seed is the node least like those so far.
points = vectors / gpula.linalg.norm(vectors, axis=1, keepdims=True)
centres = points[:1]
while len(centres) < GROUPS:
    farthest = (points @ centres.T).max(axis=1).argmin()
    centres = gpula.concat([centres, points[farthest][None]])
for _ in range(10):
    labels = (points @ centres.T).argmax(axis=1)
    centres = (labels == gpula.arange(GROUPS)[:, None]).astype(points.dtype) @ points
    centres /= gpula.linalg.norm(centres, axis=1, keepdims=True)

counts = np.bincount(community * GROUPS + labels.to_numpy(), minlength=GROUPS**2)
agreement = counts.reshape(GROUPS, GROUPS).max(axis=0).sum() / nodes
print(f"{agreement:.2%} of {nodes:,} nodes are with their own community")
assert agreement > 0.99
