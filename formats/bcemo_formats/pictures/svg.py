"""Reduces an SVG file to its drawing, without anything that could run or fetch.

Simulators' plots are often SVG, so it is accepted. The page and the report show it only in an
`img` element, where browsers run and fetch nothing. Cleaning it also protects whoever opens the
picture by itself, or shows it in a program of their own.
"""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from bcemo_formats.errors import InvalidInputError

MOST_BYTES = 500_000  # A plot of a few thousand points. Several must fit into one report.
_SOURCE_BYTES = 4 * MOST_BYTES  # Before editors' own data is dropped.
_DEEPEST = 100
_NAMESPACE = "http://www.w3.org/2000/svg"
_RENAMED = {
    "{http://www.w3.org/1999/xlink}href": "href",
    "{http://www.w3.org/XML/1998/namespace}space": "xml:space",
}
_DRAWING = re.compile(
    r"svg|g|a|defs|symbol|use|switch|title|desc|style|image|path|rect|circle|ellipse|line|poly(line|gon)"
    r"|text|tspan|textPath|marker|clipPath|mask|pattern|(linear|radial)Gradient|stop|filter|fe[A-Z]\w+"
)
_INSIDE = r"#|data:(image/(png|jpeg|gif|webp)|font/\w+)[;,]"  # Addresses that lead nowhere else.
_OWN_ADDRESS = re.compile(rf"\s*({_INSIDE})")
# The ways in which CSS can name an address. A backslash could disguise any of them.
_FETCHING = re.compile(rf"""url\((?!\s*["']?({_INSIDE}))|@import|(image(-set)?|src)\(|\\""", re.I)
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<")


def is_markup(content: bytes) -> bool:
    return bool(_MARKUP.match(content))


def cleaned(content: bytes) -> bytes:
    """Raises InvalidInputError."""
    _check_size(content, _SOURCE_BYTES)
    text = content.decode("utf-8-sig", errors="replace").lstrip()
    if "<!ENTITY" in text:  # Entities can expand a small file enormously.
        raise InvalidInputError("is an SVG image with entities; save it as plain SVG, or as PNG")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise InvalidInputError(f"is not a well-formed SVG image: {error}") from None
    if _name(root) != "svg":
        raise InvalidInputError("is a web page or other markup, not an image")
    (drawing := _drawing(root, 0)).set("xmlns", _NAMESPACE)
    _check_size(content := ElementTree.tostring(drawing, "unicode").encode(), MOST_BYTES)
    return content


def _check_size(content: bytes, most: int) -> None:
    if len(content) > most:
        message = f"is an SVG image of {len(content):,} bytes; the limit is {MOST_BYTES:,}"
        raise InvalidInputError(f"{message}, so save it as PNG", "LIMIT_EXCEEDED")


def _name(element: Element) -> str:
    return element.tag.removeprefix(f"{{{_NAMESPACE}}}")


def _drawing(source: Element, depth: int) -> Element:
    if depth > _DEEPEST:
        raise InvalidInputError(f"is an SVG image nested over {_DEEPEST} deep", "LIMIT_EXCEEDED")
    named = ((_RENAMED.get(name, name), value) for name, value in source.items())
    copy = Element(_name(source), dict(pair for pair in named if _is_harmless(*pair)))
    copy.text, copy.tail = source.text, source.tail
    if copy.tag == "style":
        copy.text = None if _FETCHING.search(source.text or "") else source.text
    else:
        copy.extend([_drawing(c, depth + 1) for c in source if _DRAWING.fullmatch(_name(c))])
    return copy


def _is_harmless(attribute: str, value: str) -> bool:
    if attribute == "href":
        return bool(_OWN_ADDRESS.match(value))
    is_active = attribute.lower().startswith(("on", "{", "ping"))
    return not is_active and not _FETCHING.search(value)
