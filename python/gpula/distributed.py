"""Device arrays as the chunks of Dask arrays. This module needs `dask[array,distributed]`."""

from __future__ import annotations

import functools
import logging
from collections.abc import Iterable
from typing import Any

import dask.array
import distributed
import numpy as np

import gpula
from gpula import _core
from gpula._arguments import device_of
from gpula._array import Array

__all__ = ["local_cluster", "to_device", "to_host"]

dask.array.register_chunk_type(Array)


def local_cluster(
    devices: Iterable[gpula.Device | str] | None = None, **worker_options: Any
) -> distributed.SpecCluster:
    """Starts a worker for each device: by default every usable GPU, or else the current device.

    The default takes a card once however many drivers list it. Beside GPUs with doubles it leaves
    out those without, with a warning.

    The cluster listens on loopback alone, and restarts a worker that dies. `worker_options` go to
    `distributed.Nanny`.
    """
    if devices is None:
        devices = _core.cluster_devices()
    ids = [device_of(each).id for each in ([devices] if isinstance(devices, str) else devices)]
    if not ids:
        raise ValueError("local_cluster: devices is empty. Name one, or leave it out.")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    options = {**local, "nthreads": 1, "silence_logs": logging.WARNING, **worker_options}
    workers = {
        number: {
            "cls": distributed.Nanny,
            "options": {**options, "env": {**options.get("env", {}), "GPULA_DEVICE": each}},
        }
        for number, each in enumerate(ids)
    }
    scheduler = {"cls": distributed.Scheduler, "options": {**local, "dashboard": False}}
    return distributed.SpecCluster(workers, scheduler, silence_logs=logging.WARNING)


def to_device(x: Any, /) -> Any:
    """The Dask array with each chunk on the device of the worker that holds it.

    Chunks keep their type, so doubles are an error on a worker whose device has none.
    """
    x = dask.array.asarray(x)
    upload = functools.partial(gpula.asarray, dtype=x.dtype)
    return x.map_blocks(upload, meta=gpula.empty((0,) * x.ndim, dtype=x.dtype))


def to_host(x: dask.array.Array, /) -> Any:
    """The Dask array with NumPy's chunks."""
    return x.map_blocks(np.asarray, meta=np.empty((0,) * x.ndim, x.dtype))
