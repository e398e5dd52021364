# %% Edges and histogram equalisation
import numpy as np

rng = np.random.default_rng(3)
rows, columns = np.ogrid[:40, :48]
circle = (rows - 20) ** 2 + (columns - 30) ** 2 < 120
image = np.clip(90 + 50 * circle + columns + rng.normal(0, 4, (40, 48)), 0, 255).astype(np.uint8)

# %%
sobel = np.array([[1, 0, -1], [2, 0, -2], [1, 0, -1]], dtype=np.float32)
padded = np.pad(image.astype(np.float32), 1, mode="reflect")
windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3))
gx = np.einsum("ijkl,kl->ij", windows, sobel)
gy = (windows * np.rot90(sobel, -1)).sum(axis=(-2, -1))
magnitude = np.hypot(gx, gy)
direction = np.rad2deg(np.arctan2(gy, gx))
edges = magnitude > np.percentile(magnitude, 90) + 0.01
points = np.argwhere(edges)
denoised = np.median(windows, axis=(2, 3))

# %%
counts, bins = np.histogram(image.flatten(), 256, [0, 256])
cdf = counts.cumsum()
table = np.uint8(255 * (cdf - cdf.min()) // np.ptp(cdf))
equalised = table[image]
colour = np.dstack([equalised, np.flipud(image), np.uint8(edges) * 255])
grey = colour[..., :3] @ [0.299, 0.587, 0.114]
small = grey.reshape(10, 4, 12, 4).mean(axis=(1, 3))
enlarged = np.kron(small, np.ones((2, 2)))
print(colour.shape, colour.dtype, len(points), "edge pixels")
