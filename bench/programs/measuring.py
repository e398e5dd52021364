"""One program's measurements, in a process of its own."""

import dataclasses
import os
import sys
import tempfile
import traceback
import types
from collections.abc import Callable
from functools import partial
from typing import Any

import genetics  # noqa: F401
import learning  # noqa: F401
import numpy as np
import peers
import simulation  # noqa: F401
from catalogue import PROGRAMS, Program
from peers import Library

COMPILED = "torch.compile"
CACHES = "GPULA_CACHE_DIR CUDA_CACHE_PATH CUPY_CACHE_DIR TORCHINDUCTOR_CACHE_DIR TRITON_CACHE_DIR"

Side = tuple[Library, Callable[..., Any]]


def with_compiled_step(program: Program, torch: Library) -> Callable[..., Any]:
    if program.step is None:
        return torch.compile(program.run)
    names = program.run.__globals__ | {program.step.__name__: torch.compile(program.step)}
    return types.FunctionType(program.run.__code__, names)


def plain_sides(program: Program) -> list[Side]:
    ours = peers.gpula_library()
    on_gpu = ours.namespace.current_device().type == "gpu"
    others = [peers.cupy_library(), peers.torch_library()] if on_gpu else [peers.numpy_library()]
    return [(library, program.run) for library in (ours, *others)]


def compiled_side(program: Program) -> Side:
    torch = dataclasses.replace(peers.torch_library(), name=COMPILED)
    return torch, with_compiled_step(program, torch)


def bound(side: Side, data: tuple[Any, ...]) -> tuple[Library, Callable[[], Any]]:
    library, run = side
    arguments = [library.upload(x) if isinstance(x, np.ndarray) else x for x in data]
    return library, partial(run, library.namespace, *arguments)


def first_calls(sides: list[Side], data: tuple[Any, ...], tolerance: float) -> dict[str, float]:
    """Also compares the results. A side that torch.compile cannot build is dropped."""
    seconds, samples = {}, []
    for side in list(sides):
        library, work = bound(side, data)
        library.wait(library.upload(np.zeros(1)))
        try:
            seconds[library.name] = peers.seconds_of(library, work)
        except Exception as error:
            if library.name != COMPILED:
                raise
            print(f"{COMPILED}: {error!s:.200}", file=sys.stderr)
            sides.remove(side)
            continue
        samples.append(library.sample(work()))
        del work
        library.release_memory()
    peers.require_agreement(samples, tolerance)
    return seconds


def warm_calls(sides: list[Side], data: tuple[Any, ...]) -> dict[str, float]:
    seconds = {}
    for side in sides:
        (seconds[side[0].name],) = peers.best_seconds([bound(side, data)])
        side[0].release_memory()
    return seconds


def measure(job: tuple[Any, ...]) -> tuple[str, dict[str, Any]]:
    """Programs warm up side by side, and are then timed one at a time."""
    name, sizes, compiles, all_warm, turn = job
    program = PROGRAMS[name]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update({cache: f"{folder}/{cache}" for cache in CACHES.split()})
        os.environ["GPULA_WARM_UP"] = "0"
        data, sides, cold = {}, {}, {}
        try:
            for size in sizes:
                data[size] = program.data(np.random.default_rng(0), *program.sizes[size])
                sides[size] = plain_sides(program)
                # It builds again for each size, which takes longer than all the rest.
                if compiles and size == sizes[-1]:
                    sides[size].append(compiled_side(program))
                first = first_calls(sides[size], data[size], program.tolerance)
                cold = first | cold
        except Exception:
            return name, {"error": traceback.format_exc()}
        finally:
            all_warm.wait()
        with turn:
            warm = {size: warm_calls(sides[size], data[size]) for size in sizes}
    return name, {"cold": cold, "warm": warm}
