"""Fills in the light client's metadata from the full install's, so that each fact stands once."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement


class FromFullInstall(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        full = tomllib.loads((Path(self.root).parent / "pyproject.toml").read_text())["project"]
        requirements = {Requirement(text).name: text for text in full["dependencies"]}
        metadata["version"] = f"{full['version']}+client"
        metadata["requires-python"] = full["requires-python"]
        metadata["dependencies"] = [requirements[name] for name in self.config["dependencies"]]
        metadata["scripts"] = {name: full["scripts"][name] for name in self.config["scripts"]}
