# %% Gravity among a few bodies, and a pendulum solved by SciPy
import numpy as np
from scipy.integrate import solve_ivp
from scipy.optimize import curve_fit, minimize

rng = np.random.default_rng(2)
mass = rng.uniform(0.5, 2, 12)
position, velocity = rng.normal(size=(2, 12, 3))
velocity -= np.average(velocity, axis=0, weights=mass)


def acceleration(r):
    offsets = r[np.newaxis] - r[:, np.newaxis]
    cubes = (np.einsum("ijk,ijk->ij", offsets, offsets) + 0.01) ** -1.5
    np.fill_diagonal(cubes, 0)
    return np.einsum("ijk,ij,j->ik", offsets, cubes, mass)


track = np.empty((11, *position.shape))
track[0] = position
for step in range(1, 11):
    velocity += 0.005 * acceleration(position)
    position += 0.01 * velocity
    velocity += 0.005 * acceleration(position)
    track[step] = position
i, j = np.triu_indices(len(mass), k=1)
potential = -np.sum(mass[i] * mass[j] / np.linalg.norm(position[i] - position[j], axis=-1))
spin = (mass[:, None] * np.cross(position, velocity)).sum(0)

# %%
times = np.linspace(0, 3, 16)
solution = solve_ivp(
    lambda t, s: np.array([s[1], -4 * np.sin(s[0]) - 0.3 * s[1]]),
    (0, 3),
    np.array([0.4, 0]),
    t_eval=times,
)
angle = solution.y[0]
fit, _ = curve_fit(
    lambda t, a, k, w: a * np.exp(-k * t) * np.cos(w * t), times, angle, np.array([0.4, 0.1, 2])
)


def distance(centre):
    return np.sum(mass @ (position - centre) ** 2), -2 * mass @ (position - centre)


centre = minimize(distance, np.zeros(3), jac=True, method="L-BFGS-B").x
print(np.round(fit, 2), np.round(centre, 4))
del fit, _
