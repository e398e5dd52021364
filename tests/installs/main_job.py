"""What any installation must do, with nothing but NumPy beside it: python main_job.py."""

import os
from pathlib import Path

import numpy as np

import gpula


def require_close(work, ours, numpys):
    tolerance = 1e3 * np.finfo(ours.dtype).eps * abs(numpys).max()
    np.testing.assert_allclose(ours.to_numpy(), numpys, rtol=0, atol=tolerance, err_msg=work)
    print(f"{work}: the same as NumPy's")


diagnosis = gpula.doctor()
print(diagnosis)
assert diagnosis.working_devices
assert "not-probed" not in [finding.cause for finding in diagnosis.findings]

x = np.random.default_rng(0).standard_normal((300, 70))
on_device = gpula.gpuMatrix(x)
print("Using", on_device.device)
gram = on_device.T @ on_device
require_close("product", gram, x.T @ x)
require_close("solve", gpula.linalg.solve(gram, on_device.T), np.linalg.solve(x.T @ x, x.T))
require_close("sums", gpula.exp(on_device).sum(axis=0), np.exp(x).sum(axis=0))

# This fails in a build that lacks VkFFT.
os.environ["GPULA_FFT"] = "vkfft"
require_close("VkFFT's transform", gpula.fft.fft(on_device[:256, 0]), np.fft.fft(x[:256, 0]))

# The core's exceptions must cross its private C++ runtime.
try:
    on_device @ on_device
except ValueError as error:
    print("Refused:", error)
else:
    raise AssertionError("a product of unfit shapes was accepted")

licences = {folder.name for folder in (Path(gpula.__file__).parent / "licences").iterdir()}
assert licences >= {"OpenCL", "ViennaCL", "VkFFT"}, licences
