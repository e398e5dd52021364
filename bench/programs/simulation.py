"""Simulations."""

from typing import Any

import numpy
from catalogue import program


def sizes_alone(rng: Any, *sizes: int) -> tuple[int, ...]:
    return sizes


@program(sizes_alone, (5000, 50), (100_000, 100), (400_000, 250), tolerance=1e-1)
def asian_option(np: Any, paths: int, steps: int) -> Any:
    dt, rate, sigma = 1 / steps, 0.03, 0.2
    shocks = np.random.default_rng(1).standard_normal((paths, steps))
    growth = np.cumsum((rate - sigma**2 / 2) * dt + sigma * dt**0.5 * shocks, axis=1)
    payoff = np.maximum((100 * np.exp(growth)).mean(axis=1) - 100, 0)
    return np.stack([payoff.mean(), np.std(payoff)])


def log_posterior(np: Any, theta: Any) -> Any:
    return -0.5 * (theta**2).sum(axis=1) - 0.1 * ((theta[:, 1:] - theta[:, :-1]) ** 4).sum(axis=1)


def metropolis_step(np: Any, theta: Any, density: Any, noise: Any, uniform: Any) -> Any:
    proposal = theta + noise * (1.5 / theta.shape[1] ** 0.5)
    proposed = log_posterior(np, proposal)
    accepted = np.log(uniform) < proposed - density
    return np.where(accepted[:, None], proposal, theta), np.where(accepted, proposed, density)


@program(sizes_alone, (1000, 4), (50_000, 10), (500_000, 20), step=metropolis_step, tolerance=1e-1)
def metropolis(np: Any, chains: int, d: int) -> Any:
    rng = np.random.default_rng(1)
    theta = rng.standard_normal((chains, d))
    density = log_posterior(np, theta)
    for _ in range(40):
        noise, uniform = rng.standard_normal((chains, d)), rng.random(chains)
        theta, density = metropolis_step(np, theta, density, noise, uniform)
    return np.std(theta)


def field(rng: Any, side: int) -> tuple[Any]:
    return (rng.random((side, side)),)


def diffusion_step(np: Any, u: Any) -> Any:
    around = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]
    u[1:-1, 1:-1] += 0.2 * (around - 4 * u[1:-1, 1:-1])


@program(field, (100,), (1000,), (4000,), step=diffusion_step)
def heat_equation(np: Any, start: Any) -> Any:
    u = np.copy(start)
    for _ in range(50):
        diffusion_step(np, u)
    return u


def reaction_step(np: Any, u: Any, v: Any) -> Any:
    def laplacian(z: Any) -> Any:
        return np.roll(z, 1, 0) + np.roll(z, -1, 0) + np.roll(z, 1, 1) + np.roll(z, -1, 1) - 4 * z

    reaction = u * v**2
    return (
        u + 0.16 * laplacian(u) - reaction + 0.035 * (1 - u),
        v + 0.08 * laplacian(v) + reaction - 0.095 * v,
    )


@program(field, (100,), (800,), (3000,), step=reaction_step)
def reaction_diffusion(np: Any, start: Any) -> Any:
    u, v = 1 - start / 2, start / 4
    for _ in range(30):
        u, v = reaction_step(np, u, v)
    return u, v


def bodies(rng: Any, n: int) -> tuple[Any, Any, Any]:
    return rng.standard_normal((n, 3)), numpy.zeros((n, 3)), rng.random(n) / n


def leapfrog_step(np: Any, position: Any, velocity: Any, mass: Any) -> Any:
    apart = position[None, :, :] - position[:, None, :]
    pull = mass * ((apart**2).sum(axis=2) + 0.01) ** -1.5
    velocity = velocity + 0.01 * (apart * pull[:, :, None]).sum(axis=1)
    return position + 0.01 * velocity, velocity


@program(bodies, (100,), (1000,), (4000,), step=leapfrog_step)
def n_bodies(np: Any, position: Any, velocity: Any, mass: Any) -> Any:
    for _ in range(10):
        position, velocity = leapfrog_step(np, position, velocity, mass)
    return position, velocity
