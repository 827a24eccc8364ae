"""How the operator has asked the server to run."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Options:
    host: str
    port: int
    metrics_port: int | None
    database: str = field(repr=False)
    token: str = field(repr=False)
    tls_certificate: Path | None
    tls_key: Path | None
    workers: int
    max_calls: int
    exit_with_stdin: bool
