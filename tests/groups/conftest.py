import pytest

from bcemo_client import connect
from tests.groups.committees import OPERATOR
from tests.support import Server


def guarded_server(folder, url=None):
    with Server(folder, url=url, http=True, BCEMO_TOKEN=OPERATOR) as server:
        yield server
    assert not [entry for entry in server.log() if entry["level"] != "info"]


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """A server that needs tokens, and so can give each participant one."""
    yield from guarded_server(tmp_path_factory.mktemp("groups"))


@pytest.fixture(scope="session")
def _on_postgresql(tmp_path_factory, postgresql):
    yield from guarded_server(tmp_path_factory.mktemp("groups"), postgresql.new_database())


@pytest.fixture(scope="session", params=["guarded", "_on_postgresql"], ids=["sqlite", "postgresql"])
def either(request):
    """Such a server on each kind of database."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def owner(guarded):
    with connect(guarded.address, token=OPERATOR) as client:
        yield client


@pytest.fixture(scope="session")
def either_owner(either):
    with connect(either.address, token=OPERATOR) as client:
        yield client
