# %% Burgers' equation by a spectral method, with Runge-Kutta steps
import numpy as np

n, viscosity = 128, 0.05
x, dx = np.linspace(0, 2 * np.pi, n, endpoint=False, retstep=True)
k = 2 * np.pi * np.fft.rfftfreq(n, d=dx)
dealias = np.abs(k) < 2 / 3 * k.max()


def tendency(u_hat):
    u = np.fft.irfft(u_hat, n)
    return -0.5j * k * np.fft.rfft(u**2) * dealias - viscosity * k**2 * u_hat


# %%
u = np.sin(x) + 0.3 * np.cos(2 * x)
u_hat, t, times, energy = np.fft.rfft(u), 0.0, [], []
dt = 0.1 * dx / np.abs(u).max()
for step in range(40):
    a = tendency(u_hat)
    b = tendency(u_hat + dt / 2 * a)
    c = tendency(u_hat + dt / 2 * b)
    u_hat += dt / 6 * (a + 2 * b + 2 * c + tendency(u_hat + dt * c))
    t += dt
    if step % 10 == 0:
        u = np.fft.irfft(u_hat)
        times.append(t)
        energy.append(np.trapezoid(np.append(u, u[0]) ** 2, dx=dx) / 2)

# %%
decay = np.polyfit(times, np.log(energy), 1)[0]
steepest = x[np.argmin(np.gradient(u, dx))]
print(f"energy decays at {decay:.4f}; the front is at {steepest:.3f}")
