"""One server, and the ways in which users reach it."""

import json
import os
import struct
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import click
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass

from bcemo_client import Client, connect
from bcemo_server.service.methods import METHODS
from benchmarks.common import scratch_folder
from benchmarks.speed import memory
from tests.http_api import path_of
from tests.support import BIN, Api, Server

Json = dict[str, Any]
Timed = tuple[float, Json]  # Seconds, and the reply or a stream's first message.

_TOKEN = "benchmark"


class Interfaces:
    """A call's time includes encoding its request and decoding its reply."""

    def __init__(self, folder: Path, server: Server, client: Client) -> None:
        self.folder, self.client, self._server = folder, client, server
        self._channel = Api(server.address).channel
        self._connection = HTTPConnection("127.0.0.1", server.http_port)

    def grpc(self, name: str, fields: Json, token: str = "") -> Timed:
        method = METHODS[name]
        request_type, reply_type = map(GetMessageClass, (method.input_type, method.output_type))
        request = json_format.ParseDict(fields, request_type())
        arity = "_".join(
            "stream" if streams else "unary"
            for streams in (method.client_streaming, method.server_streaming)
        )
        send = getattr(self._channel, arity)(
            path_of(name), request_type.SerializeToString, reply_type.FromString
        )
        sent = iter([request]) if method.client_streaming else request
        started = time.perf_counter()
        call = send(sent, metadata=[("authorization", f"Bearer {token or _TOKEN}")])
        reply = next(call) if method.server_streaming else call
        elapsed = time.perf_counter() - started
        if method.server_streaming:
            call.cancel()
        return elapsed, json_format.MessageToDict(reply)

    def http(self, name: str, fields: Json, token: str = "") -> Timed:
        """On a connection that stays open, except after a stream."""
        streams, started = METHODS[name].server_streaming, time.perf_counter()
        body = json.dumps(fields).encode()
        kind = "application/connect+json" if streams else "application/json"
        self._connection.request(
            "POST",
            path_of(name),
            struct.pack(">BI", 0, len(body)) + body if streams else body,
            {"Authorization": f"Bearer {token or _TOKEN}", "Content-Type": kind},
        )
        response = self._connection.getresponse()
        length = struct.unpack(">BI", response.read(5))[1] if streams else None
        reply = json.loads(response.read(length))
        elapsed = time.perf_counter() - started
        if streams:
            self._connection.close()
            self._connection.connect()
        if response.status != 200 or "error" in reply:
            raise click.ClickException(f"{name} failed: {reply}")
        return elapsed, reply

    def command(self, *words: object, typed: str = "") -> tuple[float, str]:
        """Seconds from start to exit, and what it printed."""
        started = time.perf_counter()
        result = subprocess.run(
            [BIN / "bcemo", *map(str, words), "--server", self._server.address],
            input=typed,
            capture_output=True,
            text=True,
            env=os.environ | {"BCEMO_TOKEN": _TOKEN},
        )
        if result.returncode:
            raise click.ClickException(f"bcemo {words[0]} failed: {result.stderr}")
        return time.perf_counter() - started, result.stdout

    def server_peak(self) -> float:
        """Megabytes of its largest process, since this was last asked."""
        processes = memory.family(self._server.process.pid)
        peak = memory.peak_megabytes(processes)
        memory.forget_peaks(processes)
        return peak

    def close(self) -> None:
        self._channel.close()
        self._connection.close()


@contextmanager
def interfaces() -> Iterator[Interfaces]:
    with (
        scratch_folder() as folder,
        Server(folder, http=True, BCEMO_TOKEN=_TOKEN) as server,
        connect(server.address, token=_TOKEN, timeout=120) as client,
        closing(Interfaces(folder, server, client)) as ways,
    ):
        yield ways


def as_json(message: Any) -> Json:
    return json_format.MessageToDict(message)
