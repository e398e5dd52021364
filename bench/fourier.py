"""Fourier transforms and convolutions beside CuPy's, or NumPy's: python bench/fourier.py"""

from timing import ON_GPU, compare, random_pair

CASES = [
    ("fft2", (4096, 4096), "complex128"), ("fft2", (4096, 4096), "complex64"),
    ("fft", (16384, 1024), "complex128"), ("fft", (2**24,), "complex128"),
    ("fft", (2**24,), "complex64"), ("fft", (2**20,), "complex128"),
    ("fftn", (256, 256, 256), "complex128"), ("rfft", (4096, 4096), "float64"),
    ("rfft2", (4096, 4096), "float32"), ("irfft", (4096, 2049), "complex128"),
    ("rfft", (2**24,), "float64"), ("fft2", (3000, 3000), "complex128"),
    ("fft", (10**7,), "complex128"), ("fft", (10000, 1009), "complex128"),
    ("fft", (1_000_003,), "complex128"),
]  # fmt: skip


def pair(shape, dtype):
    if not ON_GPU:
        shape = [max(8, extent // 16) for extent in shape]
    if "complex" not in dtype:
        return random_pair(shape, dtype)
    parts = (random_pair(shape, f"float{int(dtype[7:]) // 2}", seed) for seed in (0, 1))
    return tuple(real + 1j * imaginary for real, imaginary in zip(*parts, strict=True))


def transform(name, shape, dtype):
    data = pair(shape, dtype)
    return compare(
        f"{name} of {' x '.join(map(str, data[0].shape))} {dtype}",
        lambda xp, x: getattr(xp.fft, name)(x),
        data,
        tolerance=1e-5 if dtype in ("float32", "complex64") else 1e-13,
    )


def convolution(n, m):
    vectors = pair((n,), "float64"), pair((m,), "float64")
    return compare(f"convolve {n} with {m}", lambda xp, a, v: xp.convolve(a, v), *vectors)


if __name__ == "__main__":
    for case in CASES:
        print(transform(*case), flush=True)
    for sizes in [(10**7, 9), (10**6, 1000), (10**6, 10**5)]:
        print(convolution(*sizes), flush=True)
