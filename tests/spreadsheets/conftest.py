import pytest

from tests.spreadsheets.loading import read


@pytest.fixture
def table_of(tmp_path):
    def written_and_read(text, **options):
        (path := tmp_path / "table.csv").write_text(text)
        return read(path, **options)

    return written_and_read
