"""A backup is one whole SQLite file, whichever kind of database it was taken from."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa

from bcemo_formats.system.files import (
    create_private,
    hand_over,
    lock_exclusive,
    prepare_journals,
    put_in_place,
)
from bcemo_server.errors import RefusalError, invalid
from bcemo_server.store import tables
from bcemo_server.store.backends.sqlite.files import Files
from bcemo_server.store.backends.sqlite.foreign_log import has_foreign_log
from bcemo_server.store.database import Database, sqlite_file, upgrade

# Rows to hold in memory while copying. Those of the other tables can take megabytes each.
_ROWS_AT_ONCE = {"candidates": 1000, "receipts": 1000, "tokens": 1000}
_BULKY_ROWS_AT_ONCE = 16
_JOURNALS = "wal", "journal"


def back_up(source: Database, path: Path) -> int:
    """Writes one snapshot, in the format that it is stored in. Returns its number of runs."""
    main = source.file
    own_files = [main, *map(Files(main).beside, (*_JOURNALS, "shm"))] if main else []
    if path.exists() and any(own.exists() and path.samefile(own) for own in own_files):
        raise invalid("FILE", f"{path} is the database itself")
    with _draft(path.parent) as draft:
        with source.reading() as connection:
            if (version := source.format_version(connection)) is None:
                raise invalid("database", f"{source.name} is empty")
            if source.file:
                with closing(Files(draft).connect()) as file:
                    connection.connection.backup(file)
                    file.execute("PRAGMA journal_mode = DELETE")  # One file, which no log can fit.
            else:
                with Database(draft) as copy, copy.writing() as target:
                    upgrade(target, version)
                    copy_rows(connection, target)
        with Database(draft) as copy:
            run_count = _run_count(copy)
        put_in_place(draft, path)
    return run_count


def restore(path: Path, url: str) -> tuple[int, Path | None]:
    """Returns the number of runs restored, and where a SQLite file that it replaced is kept."""
    file = sqlite_file(url)
    if file:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _draft(file.parent if file else None) as draft:
        run_count = _unpack(path, draft)
        if file:
            hand_over(draft, file)  # The server's own user must be able to open it.
            former = _set_aside(Files(file))
            put_in_place(draft, file)
            return run_count, former
        with Database(draft) as source, Database(url) as target:
            _fill(target, source)
    return run_count, None


def copy_rows(source: sa.Connection, target: sa.Connection) -> None:
    """`target` has the same tables as `source`, with no rows."""
    (found := sa.MetaData()).reflect(source, only=lambda name, _: name != tables.version.name)
    for table in found.sorted_tables:
        batched = table.select().execution_options(
            yield_per=_ROWS_AT_ONCE.get(table.name, _BULKY_ROWS_AT_ONCE)
        )
        for rows in source.execute(batched).mappings().partitions():
            target.execute(table.insert(), list(map(dict, rows)))


def _unpack(backup: Path, draft: Path) -> int:
    """Copies the backup, checks the copy, and brings that up to date."""
    shutil.copyfile(backup, draft)
    for suffix in _JOURNALS:  # A file that was set aside may still have one.
        with suppress(FileNotFoundError):
            shutil.copyfile(Files(backup).beside(suffix), Files(draft).beside(suffix))
    try:
        with Database(draft) as copy:
            with copy.reading() as connection:
                finding = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar()
                if finding != "ok" or copy.format_version(connection) is None:
                    raise invalid("", "it is empty" if finding == "ok" else f"damaged: {finding}")
            copy.migrate()
            copy.checkpoint()
            return _run_count(copy)
    except RefusalError as refusal:
        why = (refusal.cause or refusal.message).replace(str(draft.resolve()), "it")
        raise invalid("FILE", f"cannot restore {backup}: {why}") from None


def _set_aside(files: Files) -> Path | None:
    """Renames the main file and its journals, so that they can be restored in turn."""
    is_foreign = has_foreign_log(files)
    if files.main.exists():
        _check_unused(files, may_open=not is_foreign)
    time = f"{datetime.now(UTC):%Y%m%dT%H%M%S%fZ}"
    former = Files(files.main.with_name(f"{files.main.name}.before-{time}"))
    with suppress(FileNotFoundError):
        files.main.rename(former.main)
    for suffix in _JOURNALS:
        with suppress(FileNotFoundError):  # Under a name that SQLite ignores, if it does not fit.
            files.beside(suffix).rename(former.beside("foreign-" * is_foreign + suffix))
    files.beside("shm").unlink(missing_ok=True)
    return former.main if former.main.exists() else None


def _check_unused(files: Files, may_open: bool) -> None:
    """Opening it finds other programs too, and moves a crash's log into the main file."""
    in_use = invalid("database", f"{files.main} is in use; stop its servers first")
    try:
        with os.fdopen(files.open("users")) as users:
            lock_exclusive(users.fileno())
        if may_open:
            with closing(files.connect()) as connection:
                connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except BlockingIOError:
        raise in_use from None
    except sqlite3.Error as error:  # Any other means that it is damaged, which is why we are here.
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise in_use from None


def _fill(target: Database, source: Database) -> None:
    target.migrate()
    with target.writing() as connection, source.reading() as rows:
        if any(connection.scalar(sa.select(t.c.id).limit(1)) for t in (tables.runs, tables.tokens)):
            raise invalid("database", f"{target.name} is not empty; restore into a new database")
        copy_rows(rows, connection)


def _run_count(database: Database) -> int:
    with database.reading() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(tables.problems)) or 0


@contextmanager
def _draft(folder: Path | None) -> Iterator[Path]:
    """An empty private file in a folder of its own, which goes with all that SQLite puts there."""
    with tempfile.TemporaryDirectory(prefix=".bcemo-", dir=folder) as own_folder:
        create_private(draft := Path(own_folder, "draft.db").resolve())
        prepare_journals(draft)
        yield draft
