"""Simulated tables that several areas share."""

from pathlib import Path

import numpy as np
from commands import Array


def planted(samples: int, variables: int) -> Array:
    """Normal noise in which one variable in forty follows the square of another."""
    values = np.random.default_rng(1).normal(size=(samples, variables))
    count = variables // 40
    values[:, :count] += values[:, count : 2 * count] ** 2
    return values


def save(folder: Path, values: Array) -> Path:
    path = folder / "table.npy"
    np.save(path, values)
    return path


def count_pairs(variables: int) -> int:
    return variables * (variables - 1) // 2


def modular(samples: int, variables: int, size: int = 10) -> Array:
    """Groups that each follow one hidden factor: half of them linearly, half by its square."""
    random = np.random.default_rng(3)
    factors = np.repeat(random.normal(size=(samples, variables // size)), size, axis=1)
    linked = np.where(random.random(variables) < 0.5, factors, factors**2 - 1)
    return np.asarray(linked + random.normal(size=linked.shape))


def chained(samples: int, variables: int) -> Array:
    """Each variable leans on one of the five before it, and is seen through a wrap-around."""
    random = np.random.default_rng(4)
    latent = random.normal(size=(samples, variables))
    for j in range(1, variables):
        latent[:, j] = 0.8 * latent[:, j] + 0.6 * latent[:, random.integers(max(0, j - 5), j)]
    ranks = latent.argsort(0).argsort(0) / samples
    return np.asarray((ranks + random.uniform(0.2, 0.8, variables)) % 1)
