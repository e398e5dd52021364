"""Principal components of scikit-learn's handwritten digits. The plots go to pca.png."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import load_digits

import gpula

digits = load_digits()
x = gpula.asarray(digits.data)
u, s, vh = gpula.linalg.svd(x - x.mean(0), full_matrices=False)
variances = s**2 / (len(x) - 1)
print(f"Ten components hold {(variances[:10].sum() / variances.sum()).item():.0%} of the variance")

figure = Figure(figsize=(12, 4), layout="tight")
scree, scores, first = figure.subplots(1, 3)
scree.plot(variances, ".-")
scree.set(xlabel="component", ylabel="variance")
scores.scatter(u[:, 0] * s[0], u[:, 1] * s[1], c=digits.target, s=6, cmap="tab10")
scores.set(xlabel="first component", ylabel="second component")
first.imshow(vh[0].reshape(8, 8), cmap="RdBu")
first.set(title="the first component")
figure.savefig("pca.png")

expected = np.linalg.eigvalsh(np.cov(digits.data, rowvar=False))[::-1]
np.testing.assert_allclose(variances.to_numpy(), expected, atol=1e-3)
