"""Random numbers and special functions, beside the faster of CuPy and PyTorch."""

import importlib
import importlib.util
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.special
from timing import ON_GPU, PEER, Row, medians_in_turn, on_host, wait_for_gpula, wait_for_peer

import gpula

BITS = 26 if ON_GPU else 16
COUNT = 2**BITS
TORCH: Any = (
    importlib.import_module("torch") if ON_GPU and importlib.util.find_spec("torch") else None
)

# A method, its arguments, and PyTorch's way to fill `out`. `rates` is full of the first argument.
DRAWS: list[tuple[str, tuple[Any, ...], Callable[[Any, Any], Any] | None]] = [
    ("random", (), lambda out, rates: out.uniform_()),
    ("standard_normal", (), lambda out, rates: out.normal_()),
    ("normal", (1, 2), lambda out, rates: out.normal_(1, 2)),
    ("exponential", (2,), lambda out, rates: out.exponential_(0.5)),
    ("integers", (0, 1000), lambda out, rates: out.view(TORCH.int64).random_(0, 1000)),
    ("gamma", (2.5,), lambda out, rates: TORCH._standard_gamma(rates)),
    ("beta", (2, 5), None),
    ("poisson", (3,), lambda out, rates: TORCH.poisson(rates)),
    ("poisson", (50,), lambda out, rates: TORCH.poisson(rates)),
    ("binomial", (100, 0.3), None),
]


def beside_peers(
    work: str, ours: Callable[[], Any], theirs: Callable[[], Any], torchs: Callable[[], Any] | None
) -> Row:
    peers = {PEER.__name__: theirs} | ({"torch": torchs} if TORCH and torchs else {})
    sides = [(ours, wait_for_gpula), *((each, wait_for_peer) for each in peers.values())]
    seconds, *others = medians_in_turn(*sides)
    fastest, name = min(zip(others, peers, strict=True))
    return Row(work, seconds, name, fastest)


def draws() -> Iterator[Row]:
    ours, theirs, reference = (xp.random.default_rng(0) for xp in (gpula, PEER, np))
    for name, arguments, fill in DRAWS:
        sample = getattr(ours, name)(*arguments, size=COUNT)[:50_000].to_numpy()
        expected = getattr(reference, name)(*arguments, size=50_000)
        assert abs(sample.mean() - expected.mean()) < 0.03 * expected.std()
        assert abs(sample.std() / expected.std() - 1) < 0.04
        rates = TORCH and TORCH.full(
            (COUNT,), arguments[0] if arguments else 0, dtype=TORCH.float64, device="cuda"
        )
        yield beside_peers(
            f"{name}({', '.join(map(str, arguments))}), 2^{BITS}",
            partial(getattr(ours, name), *arguments, size=COUNT),
            partial(
                getattr(theirs if hasattr(theirs, name) else PEER.random, name),
                *arguments,
                size=COUNT,
            ),
            TORCH and fill and partial(fill, TORCH.empty_like(rates), rates),
        )

    def walk(xp: Any, normal: Callable[..., Any]) -> Any:
        x = xp.zeros(10_000)
        for _ in range(100):
            x += normal(0.1, 0.2, 10_000)
        return x

    row = beside_peers(
        "x += normal(0.1, 0.2, 10000)",
        partial(walk, gpula, ours.normal),
        partial(walk, PEER, PEER.random.normal),
        None,
    )
    yield Row(row.work, row.seconds / 100, row.peer, row.peer_seconds / 100)


def special_functions() -> Iterator[Row]:
    peer = importlib.import_module("scipy.special" if PEER is np else "cupyx.scipy.special")
    x = gpula.random.default_rng(0).uniform(0.001, 0.999, COUNT // 4)
    for name, parameters, scale in [
        ("ndtr", (), -8),
        ("ndtri", (), 1),
        ("gammaln", (), 20),
        ("chdtrc", (1.0,), 30),
        ("gammainc", (7.5,), 20),
        ("betainc", (3.5, 40.0), 0.3),
        ("gammaincinv", (7.5,), 1),
        ("j0", (), 30),
        ("i0e", (), 30),
        ("k1", (), 10),
    ]:
        ours = x * scale
        theirs = PEER.asarray(ours.to_numpy())
        function = partial(getattr(gpula.special, name), *parameters, ours)
        expected = getattr(scipy.special, name)(*parameters, on_host(theirs[:1000]))
        np.testing.assert_allclose(function().to_numpy()[:1000], expected, rtol=1e-11, atol=1e-14)
        yield beside_peers(
            f"{name}, 2^{BITS - 2}",
            function,
            partial(getattr(peer, name), *parameters, theirs),
            None,
        )
