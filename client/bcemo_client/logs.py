"""Where the client's warnings go: by default, to standard error."""

import logging

log = logging.getLogger("bcemo_client")
