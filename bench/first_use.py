"""What a first call waits for: with cold caches, and in a second process.

python bench/first_use.py [--size N] [work ...]. GPULA_WARM_UP=0 leaves out the builds that start
when the device opens, and GPULA_BUILD_JOBS=0 all workers.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time

import numpy as np

import gpula


def pca(xp, x):
    centred = x - x.mean(axis=0)
    vectors = xp.linalg.eigh(centred.T @ centred / len(x))[1]
    return centred @ vectors[:, -10:]


WORK = {
    "product": lambda xp, a: a @ a,
    "solve": lambda xp, a: xp.linalg.solve(a, a[:, 0]),
    "qr": lambda xp, a: xp.linalg.qr(a)[0],
    "eigh": lambda xp, a: xp.linalg.eigh(a)[1],
    "svd": lambda xp, a: xp.linalg.svd(a)[0],
    "pca": pca,
    "sort": lambda xp, a: xp.sort(a.reshape(-1)),
    "expm": lambda xp, a: xp.linalg.expm(a / len(a)),
    "fft": lambda xp, a: xp.fft.fft2(a),
}


def time_two_calls(name, n):
    """The calls follow the upload at once, so that builds get no more of a start than that."""
    host = np.random.default_rng(0).random((49 * n, n // 5) if name == "pca" else (n, n))
    start = time.perf_counter()
    a = gpula.asarray(host)
    gpula.synchronize(a)
    times = [time.perf_counter()]
    results = []
    for _ in range(2):
        results.append(WORK[name](gpula, a))
        gpula.synchronize(results[-1])
        times.append(time.perf_counter())
    builds = gpula.stats()["kernels_compiled"]
    np.testing.assert_array_equal(*(result[:64].to_numpy() for result in results))
    first, second = np.diff(times)
    print(f"{times[0] - start:.2f} | {first - second:.2f} | {builds} |", end=" ", flush=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("work", nargs="*", default=list(WORK))
    parser.add_argument("--size", type=int, default=4096)
    parser.add_argument("--here", action="store_true", help="time one work in this process")
    arguments = parser.parse_args()
    if arguments.here:
        return time_two_calls(arguments.work[0], arguments.size)
    print("Seconds to open and upload, extra seconds of the first call, builds: cold, then again")
    for name in arguments.work:
        print(f"| {name} |", end=" ", flush=True)
        with tempfile.TemporaryDirectory() as cache:
            cold = {"GPULA_CACHE_DIR": cache, "CUDA_CACHE_DISABLE": "1", "POCL_CACHE_DIR": cache}
            command = [sys.executable, __file__, name, "--here", f"--size={arguments.size}"]
            for _ in range(2):
                subprocess.run(command, env=os.environ | cold, check=True)
        print(flush=True)


if __name__ == "__main__":
    main()
