"""Makes an image small and safe to show. The server does so, and a client may before sending."""

import io
import warnings
from typing import NamedTuple

from PIL import Image, ImageOps, UnidentifiedImageError

from bcemo_formats.errors import InvalidInputError
from bcemo_formats.pictures import svg
from bcemo_formats.pictures.sizes import SOURCE_PIXELS, check_bytes, too_large

_KEPT_BYTES = 150_000  # The most that a stored photograph takes, so that a question loads at once.
_KEPT_SIDE = 2000  # A larger image is shrunk even if its file is small.
_SHRUNK_SIDE = 1000  # Sharp on a phone, and across half a printed page.
_SHRINKING = 0.75  # Of the side, for each further try.
_QUALITY = 85  # Of JPEG. Below this, the lettering of a plot begins to smear.
_SHOWN_BY_BROWSERS = "PNG", "JPEG", "GIF", "WEBP"
_FORMATS = (*_SHOWN_BY_BROWSERS, "AVIF", "BMP")  # Pillow's other decoders never see an upload.
_CAMERA_DATA = {"exif", "xmp", "mp"}  # It may say where a photograph was taken.


class Prepared(NamedTuple):
    media_type: str
    content: bytes
    decoded_pixels: int = 0  # A measure of the work that it took.


def prepare(content: bytes, as_jpeg: bool = False) -> Prepared:
    """Preparing its result again changes nothing. Raises InvalidInputError.

    With `as_jpeg`, any image but an SVG becomes a JPEG, which every spreadsheet program shows.
    """
    check_bytes(content)
    if svg.is_markup(content):
        return Prepared("image/svg+xml", svg.cleaned(content))
    try:
        with warnings.catch_warnings(action="ignore"):  # Of large sizes and odd camera data.
            return _raster(content, as_jpeg)
    except InvalidInputError:
        raise
    except UnidentifiedImageError:
        raise InvalidInputError("is not a PNG, JPEG, GIF, WebP, AVIF, BMP or SVG image") from None
    except Image.DecompressionBombError:
        message = f"has more than {SOURCE_PIXELS:,} pixels"
        raise InvalidInputError(message, "LIMIT_EXCEEDED") from None
    except Exception as error:  # Pillow's decoders share no class of error.
        raise InvalidInputError(f"is a damaged image: {error}") from None


def _raster(content: bytes, as_jpeg: bool) -> Prepared:
    image = Image.open(io.BytesIO(content), formats=_FORMATS)
    if (pixels := image.width * image.height) > SOURCE_PIXELS:
        raise too_large(pixels, "pixels", SOURCE_PIXELS)
    is_small = len(content) <= _KEPT_BYTES and max(image.size) <= _KEPT_SIDE
    must_change = as_jpeg or not is_small or _CAMERA_DATA & image.info.keys()
    if must_change or image.format not in _SHOWN_BY_BROWSERS:
        return Prepared("image/jpeg", _shrunk(image), pixels)
    if image.format == "JPEG":  # It has no checksum, but decodes quickly at an eighth of its size.
        image.draft(None, (1, 1))
        image.load()
    else:
        image.verify()
    return Prepared(Image.MIME[image.format], content)


def _shrunk(image: Image.Image) -> bytes:
    image.draft("RGB", (_SHRUNK_SIDE, _SHRUNK_SIDE))
    image, side = _on_white(ImageOps.exif_transpose(image)), _SHRUNK_SIDE
    while True:
        image.thumbnail((side, side))
        image.save(file := io.BytesIO(), "JPEG", quality=_QUALITY, comment=b"")
        if file.tell() <= _KEPT_BYTES:
            return file.getvalue()
        side = int(_SHRINKING * max(image.size))


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":  # Converting would clip it to white.
        image = image.point(lambda level: level / 256)
    if not image.has_transparency_data:
        return image.convert("RGB")
    backed, image = Image.new("RGB", image.size, "white"), image.convert("RGBA")
    backed.paste(image, mask=image)
    return backed
