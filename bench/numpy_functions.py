"""Times NumPy's composed functions beside CuPy's, on arrays of 2^24 doubles."""

import argparse
import time

import numpy as np

import gpula

CASES = [
    "np.pad(A, 1)", "np.pad(A, 2, 'reflect')", "np.gradient(A)", "np.interp(x, grid, values)",
    "np.trapezoid(A)", "np.kron(small, small)", "np.cross(V, V[::-1])", "np.polyval(values[:6], x)",
    "np.select([x < 0.2, x < 0.7], [x, x * x], 1.0)", "np.choose(i % 3, rows)",
    "np.average(A, 0, A[0])", "np.unwrap(x * 9)", "np.argwhere(A > 0.5)", "np.append(x, x)",
    "np.add.at(totals, i, x) or totals", "np.nanstd(A, 1)", "np.vander(x[: x.size // 8], 8)",
]  # fmt: skip


def data(side):
    rng = np.random.default_rng(0)
    x = rng.random(side * side)
    return {
        "x": x, "A": x.reshape(side, side), "V": x[: x.size // 3 * 3].reshape(-1, 3),
        "i": rng.integers(0, 1000, x.size), "grid": np.linspace(0, 1, 1000),
        "values": rng.random(1000), "small": rng.random((int(side**0.5),) * 2),
        "totals": np.zeros(1000), "rows": rng.random((3, x.size)),
    }  # fmt: skip


def runners(xp, wait, host):
    """For each case, a function that runs it and waits. Each is checked, and so warm."""
    names = {"np": xp} | {name: xp.asarray(x) for name, x in host.items()}
    for case in CASES:
        code = compile(case, case, "eval")

        def run(code=code):
            result = eval(code, names)
            parts = result if isinstance(result, (tuple, list)) else [result]
            wait(*parts)
            return parts

        yield run, run()[0].get()


def milliseconds(run):
    times = []
    for _ in range(5):
        began = time.perf_counter()
        run()
        times.append(time.perf_counter() - began)
    return 1e3 * min(times)


def prepared(side):
    import cupy

    host, pairs = data(side), []
    ours = runners(gpula, gpula.synchronize, host)
    theirs = runners(cupy, lambda *_: cupy.cuda.Device().synchronize(), host)
    for case, (first, found), (second, expected) in zip(CASES, ours, theirs, strict=True):
        assert np.abs(found - expected).max() <= 1e-9 * np.abs(expected).max(), case
        pairs.append((case, first, second))
    return pairs


def report(pairs):
    print("| Call | gpula, ms | CuPy, ms |\n|---|---|---|")
    for case, ours, theirs in pairs:
        print(f"| `{case}` | {milliseconds(ours):.2f} | {milliseconds(theirs):.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=4096)
    report(prepared(parser.parse_args().side))
