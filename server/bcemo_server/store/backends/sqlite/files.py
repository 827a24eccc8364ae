"""The database file, and the files that lie beside it.

SQLite's own are `-wal`, `-shm` and `-journal`. Ours are `-lock` and `-pacing` for writers,
`-users`, which every process that has the database open holds a shared lock on, and
`-reserve` for a full disk.
"""

import os
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from bcemo_formats.system.files import create_like, prepare_journals

# Twice the size at which SQLite checkpoints its write-ahead log and starts to reuse it.
_RESERVE_BYTES = 8 << 20
# File systems of a machine's own disks, as Linux, macOS and Windows name them. An unknown one may
# be a network folder.
_LOCAL_FILE_SYSTEMS = {
    *("bcachefs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "jfs", "overlay", "tmpfs", "xfs", "zfs"),
    *("apfs", "hfs", "ntfs", "refs"),
}


@dataclass(frozen=True)
class Files:
    main: Path

    def beside(self, suffix: str) -> Path:
        return self.main.with_name(f"{self.main.name}-{suffix}")

    def connect(self, timeout: float = 0) -> sqlite3.Connection:
        """A lost file is not replaced by an empty one."""
        prepare_journals(self.main)
        return sqlite3.connect(
            # Not `as_uri`, which gives a Windows network folder a host, and SQLite refuses that.
            f"file:{quote(bytes(self.main), safe='')}?mode=rw",
            uri=True,
            timeout=timeout,
            isolation_level=None,  # The driver's own transactions leave out reads and DDL.
            check_same_thread=False,
        )

    def is_on_local_disk(self) -> bool:
        import psutil  # Only a server that is starting needs it.

        path = self.main.resolve()
        mounts = [m for m in psutil.disk_partitions(all=True) if path.is_relative_to(m.mountpoint)]
        # Of several mounts at one place, the last hides the others.
        mounts.sort(key=lambda mount: len(mount.mountpoint))
        return bool(mounts) and (
            mounts[-1].fstype.lower() in _LOCAL_FILE_SYSTEMS
            and "remote" not in mounts[-1].opts.split(",")
        )

    def has_log(self) -> bool:
        """Whether a write-ahead log with content exists: one in use, or left by a crash."""
        with suppress(OSError):
            return self.beside("wal").stat().st_size > 0
        return False

    def open(self, suffix: str, flags: int = os.O_RDWR) -> int:
        """A side file's descriptor. A new one is for the same users as the main file."""
        with suppress(FileNotFoundError):
            return os.open(self.beside(suffix), flags)
        # This fails without a main file, so a misspelt URL leaves no side file behind.
        return create_like(self.beside(suffix), self.main, flags)

    def read(self, suffix: str) -> str:
        """A small side file's text, which is empty if there is none."""
        with suppress(OSError):
            return self.beside(suffix).read_text()
        return ""

    def write(self, suffix: str, value: str) -> None:
        with os.fdopen(self.open(suffix, os.O_WRONLY | os.O_TRUNC), "w") as file:
            file.write(value)

    def fill_reserve(self) -> None:
        """Keeps back what space there is, since even a deletion has to write."""
        with suppress(OSError), os.fdopen(self.open("reserve"), "ab", 0) as reserve:
            # Random, or a file system that compresses would set nothing aside.
            if (missing := _RESERVE_BYTES - reserve.tell()) > 0:
                reserve.write(memoryview(os.urandom(_RESERVE_BYTES // 16) * 16)[:missing])

    def release_reserve(self) -> None:
        self.beside("reserve").unlink(missing_ok=True)
