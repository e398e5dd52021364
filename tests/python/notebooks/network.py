# %% A two-layer classifier, trained on scikit-learn's data
import io

import numpy as np
from sklearn.datasets import load_iris
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split

X, y = load_iris(return_X_y=True)
X = (X - np.mean(X, axis=0)) / np.std(X, axis=0)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
np.random.seed(1)
params = {"W1": np.random.randn(4, 8) * np.sqrt(2 / 4), "W2": 0.1 * np.random.rand(9, 3)}
moments = {name: np.zeros_like(value) for name, value in params.items()}


def forward(batch):
    hidden = np.c_[np.maximum(0, np.dot(batch, params["W1"])), np.ones(len(batch))]
    logits = hidden @ params["W2"]
    return hidden, logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


# %%
losses = []
for _ in range(4):
    order = np.arange(len(X_train))
    np.random.shuffle(order)
    for batch in np.array_split(order, 3):
        hidden, log_p = forward(X_train[batch])
        targets = np.eye(3)[y_train[batch]]
        losses.append(-np.mean(np.sum(targets * log_p, axis=1)))
        error = (np.exp(log_p) - targets) / len(batch)
        back = error.dot(params["W2"][:-1].T)
        back[hidden[:, :-1] <= 0] = 0
        for name, gradient in {"W1": X_train[batch].T @ back, "W2": hidden.T @ error}.items():
            moments[name] = 0.9 * moments[name] + np.clip(gradient, -1, 1) ** 2
            params[name] -= 0.2 * gradient / (np.sqrt(moments[name]) + 1e-8)

# %%
file = io.BytesIO()
np.savez(file, **params)
file.seek(0)
params = dict(np.load(file))
accuracy = accuracy_score(y_test, forward(X_test)[1].argmax(1))
print(f"loss {min(losses):.4f} after {np.argmin(losses)} steps, accuracy {accuracy:.2f}")
