import json
import re
import tomllib

import pytest
from google.protobuf.json_format import MessageToJson

from bcemo_client import InvalidInputError, load_problem
from tests.support import CRASHWORTHINESS

CLEAN = CRASHWORTHINESS.read_text()


@pytest.fixture
def load(tmp_path):
    def written_and_loaded(content, suffix=".toml"):
        path = tmp_path / f"problem{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_problem(path).request

    return written_and_loaded


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        ("\ufeff" + CLEAN, ".TOML"),
        (CLEAN.replace("\n", "\r\n"), ".toml"),
        (CLEAN.replace("\n", "\r"), ".toml"),
        (CLEAN.encode("utf-16"), ".toml"),
        (("# Café\n" + CLEAN).encode("cp1252", "replace"), ".toml"),
        (CLEAN.replace('"minimize"', '" Minimise"').replace("lower", "Lower"), ".toml"),
        (CLEAN.replace("[formula", "[problem.formula").replace("= 3", '= "3.0"'), ".toml"),
        (json.dumps(tomllib.loads(CLEAN)), ".json"),
        (MessageToJson(load_problem(CRASHWORTHINESS).request), ".json"),
    ],
    ids=range(9),
)
def test_file_as_people_save_it_reads_like_the_clean_one(load, content, suffix):
    assert load(content, suffix) == load(CLEAN)


@pytest.mark.parametrize(
    ("content", "suffix", "cause"),
    [
        (
            CLEAN.replace("upper", "uper", 1),
            ".toml",
            'variables[0].real: unknown key "uper"; did you mean "upper"?',
        ),
        (CLEAN.replace("[formula", "[formulas"), ".toml", 'did you mean "formula"?'),
        (CLEAN.replace("lower = 1", 'lower = "1,5"'), ".toml", 'such as 1234.5, not "1,5"'),
        (CLEAN.replace("lower = 1", "lower = true"), ".toml", "must be a number"),
        (CLEAN.replace("minimize", "down"), ".toml", "must be one of minimize, maximize"),
        (CLEAN.replace("real =", "binary = {}, real ="), ".toml", "has both"),
        (CLEAN + "[settings]\nmax_queries = 2.5", ".toml", "must be a whole number"),
        (CLEAN + "[settings]\nseed = -1", ".toml", "settings.seed: -1 is out of range"),
        (CLEAN + "oops", ".toml", "not valid TOML"),
        (b"\x89PNG\0\0\0\xff", ".toml", "save it as UTF-8"),
        ("display_name = \u201cCar\u201d", ".toml", "use straight quotes"),
        ("[settings]\nseed = 1,000", ".toml", "without a comma"),
        ('{"settings": {"seed": 1, "seed": 2}}', ".json", '"seed" appears twice'),
        ('{"settings": {},\n}', ".json", "comma"),
        ("\n", ".toml", "the file is empty"),
        ("[1]", ".json", "must be a table"),
        ("[" * 100_000, ".json", "not valid JSON"),
        (CLEAN, ".txt", "must end in .toml or .json"),
    ],
    ids=range(18),
)
def test_bad_file_is_refused_with_its_cause(load, content, suffix, cause):
    with pytest.raises(InvalidInputError, match=re.escape(cause)):
        load(content, suffix)
