# %% Gaussian-process regression
import numpy as np

rng = np.random.default_rng(0)
X = np.sort(rng.uniform(-4, 4, 25))[:, np.newaxis]
y = np.sinc(X).ravel() + 0.05 * rng.standard_normal(len(X))
grid = np.linspace(-5, 5, 30).reshape(-1, 1)


def kernel(a, b, length):
    return np.exp(-0.5 * np.subtract.outer(a[:, 0], b[:, 0]) ** 2 / length**2)


def factor(length):
    K = kernel(X, X, length)
    K[np.diag_indices_from(K)] += 0.05**2
    L = np.linalg.cholesky(K)
    return L, np.linalg.solve(L.T, np.linalg.solve(L, y))


def log_likelihood(length):
    L, alpha = factor(length)
    return -0.5 * y.dot(alpha) - np.log(np.diag(L)).sum() - len(y) / 2 * np.log(2 * np.pi)


# %%
lengths = np.logspace(-1, 0.5, 6)
scores = np.array([log_likelihood(length) for length in lengths])
best = lengths[np.argmax(scores)]
L, alpha = factor(best)
cross = kernel(X, grid, best)
mean = cross.T @ alpha
v = np.linalg.solve(L, cross)
covariance = kernel(grid, grid, best) - v.T @ v + 1e-4 * np.identity(len(grid))
band = mean[:, None] + np.outer(np.sqrt(covariance.diagonal()), [-1.96, 1.96])

# %%
draws = rng.multivariate_normal(mean, covariance, size=4, method="cholesky")
inside = np.mean((draws > band[:, 0]) & (draws < band[:, 1]))
print(f"length {best:.3g}, {inside:.0%} of the draws lie in the band")
