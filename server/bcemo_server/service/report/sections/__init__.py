"""Each module writes one section, from a `Snapshot`. `building.py` lists them in order."""
