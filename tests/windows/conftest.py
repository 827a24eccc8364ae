"""These tests run in Windows' own Python, with bcemo installed. `run` does that under Wine."""

import sys

import pytest

collect_ignore_glob = [] if sys.platform == "win32" else ["*.py"]


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test touches the user's runs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("BCEMO_TOKEN", raising=False)
        patch.setenv("BCEMO_DATABASE", f"sqlite:///{tmp_path_factory.mktemp('data')}\\runs.db")
        yield
