# %% The heat equation on a plate with a hot disc and insulated sides
import matplotlib.pyplot as plt
import numpy as np

y, x = np.mgrid[-1:1:33j, -1.5:1.5:49j]
h = x[0, 1] - x[0, 0]
disc = np.hypot(x - 0.4, y) < 0.3
T = np.where(disc, 100.0, 20.0)
dt = 0.2 * h**2

# %%
changes = []
for _ in range(30):
    padded = np.pad(T, 1, mode="edge")
    laplacian = (
        padded[2:, 1:-1] + padded[:-2, 1:-1] + padded[1:-1, 2:] + padded[1:-1, :-2] - 4 * T
    ) / h**2
    new = T + dt * laplacian
    new[disc] = 100
    new[:, 0] = 20
    changes.append(np.max(np.abs(new - T)))
    T = new
    if changes[-1] < 1e-3:
        break

# %%
flux_y, flux_x = (-g for g in np.gradient(T, h))
heat = np.trapezoid(np.trapezoid(T, x[0]), y[:, 0])
profile = np.interp([-1, 0, 0.05], x[0], T[len(T) // 2])
print("heat", round(heat, 2), "profile", np.round(profile, 1))

figure, (left, right) = plt.subplots(1, 2)
figure.colorbar(left.contourf(x, y, T, levels=np.linspace(T.min(), T.max(), 8)))
left.quiver(x[::4, ::4], y[::4, ::4], flux_x[::4, ::4], flux_y[::4, ::4])
right.semilogy(changes)
figure.canvas.draw()
