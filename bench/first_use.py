"""What a new process waits for, once the kernel cache is warm."""

import subprocess
import sys

PROGRAM = """
import time
import numpy as np
import gpula

start = time.perf_counter()
gpula.devices()
listed = time.perf_counter()
a = gpula.asarray(np.ones((512, 512)))
gpula.synchronize(a)
opened = time.perf_counter()
assert (a @ a).to_numpy()[0, 0] == 512
done = time.perf_counter()
print(f"devices {listed - start:.3f} s, context {opened - listed:.3f} s,", end=" ")
print(f"first product {done - opened:.3f} s")
"""

for label in ("first run", "second run", "third run"):
    print(label, end=": ", flush=True)
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)
