"""Crossover and moves for orders, each a row that holds the items 0, 1, 2... once."""

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices
from bcemo_server.search.variation import tournament

_CROSSOVER_SHARE = 0.4  # Of the children. As many of those, and all the others, then make a move.
_REVERSAL, _SWAP, _SHORT_MOVE, _ANY_MOVE = range(4)
_MOVE_ENDS = np.cumsum((0.25, 0.1, 0.35))  # From the shares of the first three kinds of move.
_SHORT_BLOCK = 3  # Items, as in Or-opt.


def children(parents: Floats, count: int, rng: Generator) -> Floats:
    """Of the winners of binary tournaments among `parents`, which are sorted best first."""
    first, second = parents[tournament(len(parents), 2 * count, rng).reshape(2, -1)]
    crosses, moves = rng.random((2, count, 1)) < _CROSSOVER_SHARE
    orders = np.where(crosses, _crossed(first, second, rng), first)
    return np.where(crosses & ~moves, orders, moved(orders, rng))


def _crossed(first: Floats, second: Floats, rng: Generator) -> Floats:
    """Order crossover: a stretch of `first` stays in place, and the rest take `second`'s order."""
    starts, ends = _stretches(first.shape, rng)
    places = np.arange(first.shape[1])
    stays = (starts <= places) & (places <= ends)
    item_stays = np.empty_like(stays)
    np.put_along_axis(item_stays, first.astype(np.intp), stays, axis=1)
    orders = first.copy()
    orders[~stays] = second[~np.take_along_axis(item_stays, second.astype(np.intp), axis=1)]
    return orders


def moved(orders: Floats, rng: Generator) -> Floats:
    """Each order with a stretch reversed, its ends swapped, or a block of it moved."""
    starts, ends = _stretches(orders.shape, rng)
    kinds, lengths = _MOVE_ENDS.searchsorted(rng.random(starts.shape)), ends - starts + 1
    short = rng.integers(1, _SHORT_BLOCK + 1, starts.shape) * rng.choice((-1, 1), starts.shape)
    shifts = np.where(kinds == _SHORT_MOVE, short, rng.integers(1, lengths.clip(2))) % lengths
    # Each place takes from `offset + direction * place`. Short integers make this twice as quick.
    is_reversed = kinds < _SHORT_MOVE
    columns = np.where(is_reversed, -1, 1), np.where(is_reversed, starts + ends, shifts)
    narrow = np.array(
        (*columns, starts, ends, lengths), np.min_scalar_type(-2 * orders.shape[1] - 1)
    )
    directions, offsets, starts, ends, lengths = narrow
    places = np.arange(orders.shape[1], dtype=starts.dtype)
    sources = offsets + directions * places
    sources -= lengths * (sources > ends)
    is_moved = (starts <= places) & (places <= ends)
    is_moved &= (kinds != _SWAP) | (places == starts) | (places == ends)
    sources = places + is_moved * (sources - places)
    changed: Floats = orders.take(sources + np.arange(0, orders.size, len(places))[:, None])
    return changed


def _stretches(shape: tuple[int, ...], rng: Generator) -> tuple[Indices, Indices]:
    """(orders, 1): the first and the last place of each, which differ if the order has two."""
    count, size = shape
    one = rng.integers(size, size=(count, 1))
    other = (one + rng.integers(1, max(size, 2), (count, 1))) % size
    return np.minimum(one, other), np.maximum(one, other)
