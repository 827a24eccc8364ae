"""Invented images."""

import io

import numpy as np
from PIL import Image


def image_file(colour="red", size=(40, 30), kind="PNG", mode="RGB", **options):
    Image.new(mode, size, colour).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def photograph():
    """As a phone saves one: noisy, on its side, and with the place where it was taken."""
    pixels = np.random.default_rng(0).integers(128, size=(1200, 1600, 3), dtype=np.uint8)
    pixels[:, :800, 0] += 127  # The left half is red, and is the top when it stands upright.
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "12 Mill Lane"
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", exif=exif)
    return file.getvalue()


def opened(content):
    return Image.open(io.BytesIO(content))


def pictured(*pictures):
    """A table with a row for each picture, none of which dominates another."""
    rows = [
        {"label": f"Van {i}", "objectives": [i, -i], "picture": picture}
        for i, picture in enumerate(pictures)
    ]
    objectives = [{"name": name, "direction": "DIRECTION_MINIMIZE"} for name in ("cost", "noise")]
    return {"table": {"objectives": objectives, "rows": rows}}
