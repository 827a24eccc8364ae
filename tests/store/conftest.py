"""Every test here that takes one of these fixtures runs on SQLite and on PostgreSQL."""

import pytest

from bcemo_server.store.database import Database


@pytest.fixture
def database(database_url):
    opened = Database(database_url)
    opened.migrate()
    return opened
