"""Where a path leads, who may read a file, locks on it, and getting it onto the disk.

Windows ignores a file's mode. A new file takes its folder's permissions there, and a folder outside
the user's profile usually lets every user in.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    from bcemo_formats.system import windows
else:
    import fcntl


def create_private(path: Path) -> None:
    """Makes an empty file for this user alone. Raises FileExistsError."""
    if sys.platform == "win32":
        windows.create_file(path, windows.private_permissions())
    else:
        path.touch(mode=0o600, exist_ok=False)


def create_like(path: Path, model: Path, flags: int) -> int:
    """Opens a new file, which is for the same users as `model`."""
    if sys.platform == "win32":
        with suppress(FileExistsError):
            windows.create_file(path, windows.permissions_of(model))
        return os.open(path, flags)
    status = model.stat()
    descriptor = os.open(path, flags | os.O_CREAT, 0o600)
    with suppress(PermissionError):  # Only root can give a file away, and only root must.
        os.fchmod(descriptor, status.st_mode & 0o666)
        os.fchown(descriptor, status.st_uid, status.st_gid)
    return descriptor


def prepare_journals(database: Path) -> None:
    """Keeps SQLite's side files as private as the database. Elsewhere, SQLite does that itself."""
    if sys.platform == "win32":
        for journal in (Path(f"{database}-{suffix}") for suffix in ("wal", "shm", "journal")):
            with suppress(OSError):  # The folder is read-only, or its disk has no permissions.
                wanted = windows.permissions_of(database)
                if not journal.exists():
                    windows.create_file(journal, wanted)  # SQLite takes an empty one for none.
                elif windows.permissions_of(journal) != wanted:
                    windows.set_permissions(journal, wanted)


def hand_over(path: Path, replaced: Path) -> None:
    """Lets the user of the file that `path` will replace open it, if an administrator made it."""
    if sys.platform == "win32":
        with suppress(OSError):
            windows.set_permissions(path, windows.permissions_of(replaced))
    elif os.geteuid() == 0:
        owner = (replaced if replaced.exists() else replaced.parent).stat()
        os.chown(path, owner.st_uid, owner.st_gid)


def leads_off_machine(folder: Path, path: Path) -> bool:
    """Whether a path names a device, or a network folder other than the one that holds `folder`.

    Windows offers the user's credentials to any machine that a path names, as a cell's could.
    """
    if sys.platform == "win32":
        drive, own = (Path(os.path.abspath(one)).drive.lower() for one in (path, folder))  # noqa: PTH100
        return str(path).startswith("\\??\\") or (drive.startswith("\\\\") and drive != own)
    return False


def lock_shared(descriptor: int) -> None:
    """Waits for a lock that lasts until the descriptor is closed."""
    if sys.platform == "win32":
        windows.lock(descriptor, exclusive=False)
    else:
        fcntl.flock(descriptor, fcntl.LOCK_SH)


def lock_exclusive(descriptor: int) -> None:
    """It lasts until the descriptor is closed. Raises BlockingIOError rather than wait."""
    if sys.platform == "win32":
        windows.lock(descriptor, exclusive=True)
    else:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def put_in_place(draft: Path, path: Path) -> None:
    """Renames a file, so that a power cut leaves either the former file or the whole new one."""
    _sync(draft, os.O_RDWR)
    draft.replace(path)
    if sys.platform != "win32":  # There a folder cannot be opened.
        _sync(path.parent, os.O_RDONLY)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # There, that leaves the data in the drive's cache.
            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
