"""A problem's lists of labels. All lists with the same labels are put in one order."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bcemo_formats.documents import invalid
from bcemo_formats.names import hint, plain, quoted

_MOST_NAMED = 3  # How many labels an error quotes.
_MOST_COMPARED = 100  # Lists that are searched for a near match. Real problems have a handful.


@dataclass(frozen=True)
class _List:
    labels: Sequence[str]
    places: dict[str, int]  # By `label_key`.
    origin: str


def label_key(label: str) -> str:
    """Labels match in any letter case and spacing, but "1-11" is not "11-1"."""
    return " ".join(unicodedata.normalize("NFKC", label).split()).casefold()


class LabelLists:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._by_labels: dict[frozenset[str], _List] = {}  # The first of each sets the order.
        self._rivals: dict[frozenset[str], _List] = {}  # Written lists in another order than that.
        self._by_name: dict[str, tuple[str, _List]] = {}

    def add_written(self, labels: Sequence[str], origin: str) -> None:
        """A list that is written out in the problem. Its order stands, and sheets follow it."""
        written = _listed(labels, origin)
        keys = frozenset(written.places)
        if self._by_labels.setdefault(keys, written).places != written.places:
            self._rivals[keys] = written

    def align(self, labels: Sequence[str], origin: str, name: str = "") -> list[int]:
        """The indices that put `labels` in the problem's order for them. `name` names the list."""
        given = _listed(labels, origin)
        if len(given.places) < len(labels):
            twice = next(x for i, x in enumerate(labels) if given.places[label_key(x)] != i)
            raise invalid(origin, f"has the label {quoted(twice)} twice")
        keys = frozenset(given.places)
        known = self._by_labels.get(keys, given)
        if rival := self._rivals.get(keys):
            orders = f"{known.origin} and {rival.origin} list in different orders"
            raise invalid(origin, f"has the labels that {orders}; give those one order")
        if name:
            _check_same(given, self._by_name.setdefault(plain(name), (name, known))[1], name)
        if known is given:
            self._warn_of_near_match(given)
            self._by_labels[keys] = given
        return [given.places[key] for key in known.places]

    def named(self, name: str, path: str) -> Sequence[str]:
        if found := self._by_name.get(plain(name)):
            return found[1].labels
        advice = hint(name, (known for known, _ in self._by_name.values()))
        raise invalid(
            path, f"must be a list, or a sheet's rows or columns, not {quoted(name)}{advice}"
        )

    def _warn_of_near_match(self, given: _List) -> None:
        """After a typo or a missing row, two lists would be paired by position, and wrongly."""
        for known, _ in zip(self._by_labels.values(), range(_MOST_COMPARED), strict=False):
            shared = given.places.keys() & known.places.keys()
            is_near = 2 * len(shared) >= min(len(given.places), len(known.places))
            if is_near and any(given.places[key] != known.places[key] for key in shared):
                self._warn(
                    f"{given.origin}: {_difference(given, known)}, so their other labels, "
                    "which are in different places, are not matched up"
                )
                return


def _listed(labels: Sequence[str], origin: str) -> _List:
    return _List(labels, {label_key(label): i for i, label in enumerate(labels)}, origin)


def _check_same(given: _List, known: _List, name: str) -> None:
    if given.places.keys() != known.places.keys():
        raise invalid(given.origin, f"{_difference(given, known)}, though both are {quoted(name)}")


def _difference(given: _List, known: _List) -> str:
    parts = []
    for verb, one, other in (("has", given, known), ("lacks", known, given)):
        if extra := [quoted(one.labels[i]) for k, i in one.places.items() if k not in other.places]:
            more = f" and {len(extra) - _MOST_NAMED:,} more" * (len(extra) > _MOST_NAMED)
            parts.append(f"{verb} {', '.join(extra[:_MOST_NAMED])}{more}")
    return f"{' and '.join(parts)}, unlike {known.origin}"
