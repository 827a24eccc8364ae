"""Serves the page's files."""

import errno
import mimetypes
import os

from starlette.staticfiles import StaticFiles

# Windows takes these from its registry, where another program may have made .js plain text. A
# browser would then refuse to run the page.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


class PageFiles(StaticFiles):
    def __init__(self) -> None:
        for suffix, media_type in _MEDIA_TYPES.items():
            mimetypes.add_type(media_type, suffix)
        # In a checkout, the example problems are symbolic links.
        super().__init__(packages=[("bcemo_web", "static")], html=True, follow_symlink=True)

    def lookup_path(self, path: str) -> tuple[str, os.stat_result | None]:
        try:
            return super().lookup_path(path)
        except OSError as error:
            if error.errno != errno.EINVAL:  # Windows' answer to a name with a sign such as *.
                raise
            return "", None
