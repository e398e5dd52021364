"""Programs from machine learning."""

from typing import Any

import numpy
from catalogue import program
from inference import cluster_data


def lloyd_step(np: Any, X: Any, centres: Any) -> Any:
    labels = ((centres**2).sum(axis=1) - 2 * X @ centres.T).argmin(axis=1)
    members = np.astype(labels[:, None] == np.arange(len(centres)), np.float64)
    return members.T @ X / np.maximum(members.sum(axis=0), 1)[:, None]


@program(cluster_data, (2000, 4, 5), (100_000, 20, 16), (600_000, 64, 50), step=lloyd_step)
def k_means(np: Any, X: Any, centres: Any) -> Any:
    for _ in range(10):
        centres = lloyd_step(np, X, centres)
    return centres


def labelled_data(rng: Any, n: int, d: int, classes: int) -> tuple[Any, Any]:
    X = rng.standard_normal((n, d))
    return X, numpy.eye(classes)[(X @ rng.standard_normal((d, classes))).argmax(axis=1)]


def softmax(np: Any, scores: Any) -> Any:
    e = np.exp(scores - np.max(scores, axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def descent_step(np: Any, X: Any, Y: Any, W: Any) -> Any:
    P = softmax(np, X @ W)
    return W - 0.5 * (X.T @ (P - Y) / len(X) + 1e-3 * W), -(Y * np.log(P)).sum(axis=1).mean()


@program(labelled_data, (1500, 20, 3), (50_000, 100, 10), (200_000, 300, 40), step=descent_step)
def softmax_regression(np: Any, X: Any, Y: Any) -> Any:
    W, before = np.zeros((X.shape[1], Y.shape[1])), np.inf
    for _ in range(20):
        W, loss = descent_step(np, X, Y, W)
        if before - float(loss) < 1e-9:
            break
        before = float(loss)
    return W


def network_data(rng: Any, batch: int, d: int, hidden: int) -> tuple[Any, ...]:
    first = rng.standard_normal((d, hidden)) / d**0.5
    second = rng.standard_normal((hidden, 10)) / hidden**0.5
    arrays = *labelled_data(rng, 10 * batch, d, 10), first, second
    return *(each.astype("float32") for each in arrays), rng.permutation(10 * batch)


def batch_step(np: Any, X: Any, Y: Any, W1: Any, b1: Any, W2: Any, b2: Any) -> Any:
    H = np.maximum(X @ W1 + b1, 0)
    outer = (softmax(np, H @ W2 + b2) - Y) / len(X)
    inner = (outer @ W2.T) * (H > 0)
    return (
        W1 - 0.1 * (X.T @ inner),
        b1 - 0.1 * inner.sum(axis=0),
        W2 - 0.1 * (H.T @ outer),
        b2 - 0.1 * outer.sum(axis=0),
    )


@program(
    network_data, (64, 30, 32), (1024, 400, 256), (6000, 800, 2000), step=batch_step, tolerance=1e-3
)
def neural_network(np: Any, X: Any, Y: Any, W1: Any, W2: Any, order: Any) -> Any:
    b1, b2 = np.zeros(W1.shape[1], np.float32), np.zeros(10, np.float32)
    size = len(X) // 10
    for start in range(0, len(X), size):
        batch = order[start : start + size]
        W1, b1, W2, b2 = batch_step(np, X[batch], Y[batch], W1, b1, W2, b2)
    return W1, W2


def neighbour_data(rng: Any, n: int, queries: int, d: int) -> tuple[Any, Any, Any]:
    return rng.standard_normal((n, d)), rng.standard_normal(n), rng.standard_normal((queries, d))


@program(neighbour_data, (1000, 200, 5), (10_000, 1000, 30), (40_000, 2500, 100))
def nearest_neighbours(np: Any, X: Any, y: Any, queries: Any) -> Any:
    distances = (queries**2).sum(axis=1)[:, None] - 2 * queries @ X.T + (X**2).sum(axis=1)
    return y[np.argpartition(distances, 9, axis=1)[:, :10]].mean(axis=1)


def positive_data(rng: Any, n: int, m: int, k: int) -> tuple[Any, Any, Any]:
    return rng.random((n, m)), rng.random((n, k)), rng.random((k, m))


def multiplicative_step(np: Any, V: Any, W: Any, H: Any) -> Any:
    H = H * (W.T @ V) / (W.T @ W @ H + 1e-9)
    return W * (V @ H.T) / (W @ (H @ H.T) + 1e-9), H


@program(
    positive_data, (300, 200, 5), (5000, 1500, 20), (15_000, 4000, 50), step=multiplicative_step
)
def matrix_factorisation(np: Any, V: Any, W: Any, H: Any) -> Any:
    for _ in range(20):
        W, H = multiplicative_step(np, V, W, H)
    return W, H, np.sqrt(((V - W @ H) ** 2).mean())
