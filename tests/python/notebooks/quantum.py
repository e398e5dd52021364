# %% A state-vector simulator, and an Ising chain
from functools import reduce

import numpy as np

identity = np.eye(2)
X = np.array([[0, 1], [1, 0]], dtype=complex)
Z = np.diag([1, -1])
H = np.array([[1, 1], [1, -1]]) / np.sqrt(2)
CNOT = np.block([[identity, np.zeros((2, 2))], [np.zeros((2, 2)), X]])
n = 4


def rotation(angle):
    return np.array(
        [[np.cos(angle / 2), -1j * np.sin(angle / 2)], [-1j * np.sin(angle / 2), np.cos(angle / 2)]]
    )


def apply(gate, state, *qubits):
    k = len(qubits)
    moved = np.tensordot(
        gate.reshape([2] * 2 * k), state.reshape([2] * n), (range(k, 2 * k), qubits)
    )
    return np.moveaxis(moved, range(k), qubits).ravel()


def on(site, operator):
    return reduce(np.kron, [operator if i == site else identity for i in range(n)])


# %%
state = np.zeros(2**n, dtype=np.complex128)
state[0] = 1
state = apply(H, state, 0)
for q in range(n - 1):
    state = apply(rotation(0.3 * q), apply(CNOT, state, q, q + 1), q)
probabilities = np.abs(state) ** 2
for index in np.flatnonzero(probabilities > 0.1):
    print(np.binary_repr(index, n), format(index, "04b"), f"{probabilities[index]:.3f}")
correlation = np.vdot(state, on(0, Z) @ on(3, Z) @ state).real

# %%
hamiltonian = -sum(on(i, Z) @ on(i + 1, Z) for i in range(n - 1)) - 0.7 * sum(
    on(i, X) for i in range(n)
)
assert np.allclose(hamiltonian, hamiltonian.conj().T)
energies, modes = np.linalg.eigh(hamiltonian)
evolved = modes @ (np.exp(-1j * energies) * (modes.conjugate().T @ state))
del modes
density = np.outer(evolved, evolved.conj()).reshape(4, 4, 4, 4)
spectrum = np.linalg.eigvalsh(np.trace(density, axis1=1, axis2=3))
entropy = -np.sum(spectrum * np.log2(spectrum, out=np.zeros_like(spectrum), where=spectrum > 1e-12))
print(f"ground energy {energies[0]:.5f}, entropy {entropy:.4f}")
