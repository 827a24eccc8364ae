"""Keeps a design from being evaluated, or held, twice at once."""

import functools

import numpy as np
from numpy.typing import NDArray

from bcemo_server.arrays import Floats, Indices


def novel_rows(candidates: Floats, known: Floats) -> Indices | None:
    """The rows of `candidates` that repeat no earlier or `known` row, or None if all are new.

    Rows are compared by a multilinear hash of their bits. Equal rows always match. A false match
    is likely only between rows that differ in their last few bits, and costs the search one child.
    """
    hashes = _hashes(np.concatenate((known, candidates)))
    ascending = hashes.copy()
    ascending.sort()
    if not np.count_nonzero(repeats := ascending[1:] == ascending[:-1]):
        return None
    is_new = np.ones(len(hashes), np.bool_)
    is_new[hashes.argsort(kind="stable")[1:][repeats]] = False
    return is_new[len(known) :].nonzero()[0]


def without_repeats(candidates: Floats, known: Floats) -> Floats:
    rows = novel_rows(candidates, known)
    return candidates if rows is None else candidates.take(rows, axis=0)


def averaged_repeats(designs: Floats, values: Floats) -> tuple[Floats, Floats, Indices]:
    """The distinct designs in their order, with the mean and the number of each one's values."""
    _, firsts, groups, counts = np.unique(
        _hashes(designs + 0.0), return_index=True, return_inverse=True, return_counts=True
    )
    # As offsets from the first value, so that equal measurements keep their exact figure.
    means = values[firsts]
    np.add.at(means, groups, (values - means[groups]) / counts[groups, None])
    order = firsts.argsort()
    return designs[firsts[order]], means[order], counts[order]


def canonical_order(rows: Floats) -> Indices:
    """An order that depends only on the rows' values. Equal rows are adjacent, earliest first."""
    return _hashes(rows + 0.0).argsort(kind="stable")  # Adding 0.0 makes 0.0 of -0.0.


def _hashes(scratch_rows: Floats) -> NDArray[np.uint64]:
    """(rows,). It overwrites `scratch_rows`."""
    # A small whole number sets only a float's high bits, most of which a product modulo 2^64 would
    # lose. Swapping the bytes makes them low bits.
    words = scratch_rows.view(np.uint64).byteswap(inplace=True)
    hashes: NDArray[np.uint64] = words.dot(_multipliers(words.shape[1]))
    return hashes


@functools.lru_cache(maxsize=16)
def _multipliers(count: int) -> NDArray[np.uint64]:
    return np.random.default_rng(0).integers(2**64, size=count, dtype=np.uint64) | np.uint64(1)
