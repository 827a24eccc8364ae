"""A container's health check: `python -m bcemo_server.probe` fails unless the server is serving."""

import os
import sys
from http.client import HTTPConnection

if __name__ == "__main__":
    host = os.environ.get("BCEMO_HOST", "127.0.0.1").strip("[]")
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    connection = HTTPConnection(host, int(os.environ["BCEMO_METRICS_PORT"]), timeout=7)
    try:
        connection.request("GET", "/healthz")
        reply = connection.getresponse()
    except OSError as error:
        sys.exit(str(error))
    sys.exit(0 if reply.status == 200 else reply.reason)
