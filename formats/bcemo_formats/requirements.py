"""What the client cannot do without a package that may be missing, as in the light install."""

from importlib.util import find_spec
from typing import NamedTuple

from bcemo_formats.errors import BcemoError

_FULL = 'the full install of bcemo (without "#subdirectory=client")'


class Requirement(NamedTuple):
    module: str
    complaint: str

    def check(self) -> None:
        if find_spec(self.module) is None:
            raise BcemoError(self.complaint, "NOT_INSTALLED")


def _package(name: str, purpose: str) -> Requirement:
    return Requirement(name.replace("-", "_"), f'{purpose} needs "pip install {name}", or {_FULL}')


SERVER = Requirement(
    "bcemo_server",
    "this is the light client, which has no server of its own; name a running one with "
    f'--server HOST:PORT or connect("HOST:PORT"), or use {_FULL}',
)
READING_WORKBOOKS = _package("python-calamine", "reading a workbook")
WRITING_WORKBOOKS = _package("rustpy-xlsxwriter", "writing a workbook")
READING_FRAMES = _package("narwhals", "reading a DataFrame")
PLOTTING = _package("matplotlib", "a plot")
WRITING_FRAMES = Requirement("pandas", 'a DataFrame needs "pip install pandas"')
