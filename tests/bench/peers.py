"""Times a NumPy peer on a .npy table and prints its seconds. Runs under either NumPy."""

import sys
import time

import numpy as np
from commands import REPEATS, Array

BINS = 10
TILE = 100
POWER_STEPS = 4


def pearson(values: Array) -> None:
    np.corrcoef(values, rowvar=False)


def maximal_correlation(values: Array) -> None:
    """All pairs with equal-count bins, in single precision: a matrix product for each tile of
    pairs, then every block's largest singular value by repeated squaring."""
    samples, variables = values.shape
    codes = values.argsort(0).argsort(0) * BINS // samples
    contrasts = np.linalg.svd(np.eye(BINS) - 1 / BINS)[0][:, :-1] * np.sqrt(BINS / samples)
    functions = contrasts.astype(np.float32)[codes].reshape(samples, -1)
    width = TILE * (BINS - 1)
    for top in range(0, variables * (BINS - 1), width):
        for left in range(0, top + 1, width):
            tile = functions[:, top : top + width].T @ functions[:, left : left + width]
            blocks = tile.reshape(TILE, BINS - 1, TILE, BINS - 1).transpose(0, 2, 1, 3).copy()
            gram = power = blocks @ blocks.swapaxes(2, 3).copy()
            for _ in range(POWER_STEPS):
                power = power / np.einsum("abii->ab", power)[..., None, None]
                power = power @ power
            np.sqrt(np.einsum("abij,abij->ab", power, gram) / np.einsum("abii->ab", power))


def main(method: str, path: str) -> None:
    values = np.load(path)
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        {"pearson": pearson, "mc": maximal_correlation}[method](values)
        times.append(time.perf_counter() - start)
    print(min(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
