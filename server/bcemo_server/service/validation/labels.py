"""The owner's labels on a run."""

from collections.abc import Mapping, Sequence

from bcemo_server.errors import invalid, quoted
from bcemo_server.service.validation import checks, quotas


def read_labels(labels: Mapping[str, str]) -> dict[str, str]:
    checks.count("labels", labels, quotas.LABELS, required=False)
    return {_key(key): checks.text(f"labels[{quoted(key)}]", labels[key]) for key in sorted(labels)}


def changed_labels(
    old: Mapping[str, str], given: Mapping[str, str], removed: Sequence[str]
) -> dict[str, str]:
    checks.count("remove_labels", removed, quotas.LABELS, required=False)
    new = read_labels(given)
    if both := sorted(new.keys() & removed):
        raise invalid("remove_labels", f"{quoted(both[0])} is also in `labels`; keep one")
    return read_labels({key: value for key, value in old.items() if key not in removed} | new)


def _key(key: str) -> str:
    # So that every label can be typed as KEY=VALUE, and looks like no other.
    if not key or key != key.strip() or "=" in key or not key.isprintable():
        rule = 'a key is printable text, without "=" and with no space at either end'
        raise invalid("labels", f"cannot use the key {quoted(key)}; {rule}")
    return checks.text(f"labels[{quoted(key)}]", key)
