"""Gaussian-process regression of diabetes progression on body mass. The plot goes to gp.png."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import load_diabetes
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

import gpula

LENGTH, NOISE = 8.0, 0.6


def kernel(a: gpula.Array, b: gpula.Array) -> gpula.Array:
    return gpula.exp(-gpula.cdist(a, b, "sqeuclidean") / (2 * LENGTH**2))


diabetes = load_diabetes(scaled=False)
mass, new_mass = diabetes.data[:, 2:3], np.linspace(16, 44, 200)[:, None]
x, new, y = map(gpula.asarray, (mass, new_mass, diabetes.target))

root = gpula.linalg.cholesky(kernel(x, x) + NOISE * gpula.eye(len(x)))
weights = gpula.linalg.solve_triangular(root, kernel(x, new), lower=True)
mean = y.mean() + weights.T @ gpula.linalg.solve_triangular(root, y - y.mean(), lower=True)
sd = y.std() * gpula.sqrt(1 - (weights**2).sum(0))

figure = Figure(figsize=(7, 4), layout="tight")
axes = figure.subplots()
axes.scatter(x, y, s=6, color="grey")
axes.fill_between(new_mass[:, 0], (mean - 2 * sd).to_numpy(), (mean + 2 * sd).to_numpy(), alpha=0.3)
axes.plot(new, mean)
axes.set(xlabel="body mass index", ylabel="progression after a year")
figure.savefig("gp.png")

model = GaussianProcessRegressor(RBF(LENGTH), alpha=NOISE, optimizer=None, normalize_y=True)
expected = model.fit(mass, diabetes.target).predict(new_mass, return_std=True)
np.testing.assert_allclose([mean.to_numpy(), sd.to_numpy()], expected, rtol=1e-3)
