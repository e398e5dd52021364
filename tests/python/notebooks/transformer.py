# %% The forward pass of a small transformer, and greedy decoding
import numpy as np

np.random.seed(0)
vocabulary, width, heads = 23, 16, 4


def weights(*shape):
    return (np.random.randn(*shape) / np.sqrt(shape[0])).astype(np.float32)


def softmax(x):
    e = np.exp(x - np.max(x, axis=-1, keepdims=True))
    return e / np.sum(e, axis=-1, keepdims=True)


def layer_norm(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def gelu(x):
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * np.power(x, 3))))


def attention(x, qkv, projection):
    mask = (1 - np.tri(x.shape[0], dtype=x.dtype)) * -1e10
    parts = [np.split(each, heads, axis=-1) for each in np.split(x @ qkv, 3, axis=-1)]
    outputs = [
        softmax(q @ k.T / np.sqrt(q.shape[-1]) + mask) @ v for q, k, v in zip(*parts, strict=True)
    ]
    return np.hstack(outputs) @ projection


# %%
embedding, qkv, projection = (
    weights(vocabulary, width),
    weights(width, 3 * width),
    weights(width, width),
)
up, down = weights(width, 4 * width), weights(4 * width, width)
angles = np.arange(12)[:, None] * np.exp(np.arange(0, width, 2) * -(np.log(10000.0) / width))
positions = np.zeros((12, width), np.float32)
positions[:, 0::2], positions[:, 1::2] = np.sin(angles), np.cos(angles)

tokens = [3, 1, 4]
for _ in range(3):
    x = embedding[tokens] + positions[range(len(tokens))]
    x = x + attention(layer_norm(x), qkv, projection)
    x = x + gelu(layer_norm(x) @ up) @ down
    logits = layer_norm(x) @ embedding.T
    tokens.append(int(np.argmax(logits[-1])))

loss = -np.log(softmax(logits)[np.arange(len(logits)), tokens[1:]]).mean()
print(tokens, f"{loss:.3f}")
