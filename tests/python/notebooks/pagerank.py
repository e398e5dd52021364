# %% PageRank, and the graph's spectrum
import numpy as np

rng = np.random.default_rng(7)
n = 30
names = {i: f"page {i}" for i in range(n)}
sources, targets = rng.integers(0, n, (2, 110))
links = np.zeros((n, n))
np.add.at(links, (targets, sources), 1)
np.fill_diagonal(links, 0)

# %%
out_degree = links.sum(axis=0)
M = np.divide(links, out_degree, out=np.full_like(links, 1 / n), where=out_degree != 0)
rank, change, iterations = np.ones(n) / n, np.inf, 0
while change > 1e-6:
    previous, rank = rank, 0.85 * M @ rank + 0.15 / n
    change = np.linalg.norm(rank - previous, 1)
    iterations += 1
for i in np.argsort(rank)[::-1][:3]:
    print(names[i], f"{rank[i]:.4f}")

# %%
values, vectors = np.linalg.eig(0.85 * M + 0.15 / n)
leading = np.real(vectors[:, np.argmax(values.real)])
leading /= leading.sum()
del values, vectors
adjacency = np.logical_or(links, links.T).astype(int)
triangles = np.trace(np.linalg.matrix_power(adjacency, 3)) // 6
connectivity = np.linalg.eigvalsh(np.diag(adjacency.sum(1)) - adjacency)[1]
edges = np.transpose(np.nonzero(np.triu(adjacency)))
hops = np.where(adjacency, 1, np.inf)
for k in range(n):
    np.minimum(hops, hops[:, k, None] + hops[k], out=hops)
print(triangles, "triangles; diameter", hops[np.isfinite(hops)].max())
