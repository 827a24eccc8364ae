"""Prints the API page, given the .proto files' descriptors with their comments on stdin."""

import re
import sys
from collections.abc import Iterable, Iterator

from google.protobuf import descriptor_pb2 as pb

from comments import comments_of, files_from_input, short

_SERVICES = (
    "run_service",
    "table_service",
    "evaluation_service",
    "landscape_service",
    "group_service",
    "access_service",
)
_TYPES = (
    *("run", "preference", "recommendation", "report"),
    *("problem", "table_file", "landscape", "settings"),
)
_INTRODUCTION = """\
<!-- `make stubs` writes this page from the comments in proto/bcemo/v1. -->

# The API

Package `bcemo.v1`, defined in [proto/bcemo/v1](../../proto/bcemo/v1).
[The service](../server/service.md) lists
the errors' reasons and the largest inputs, and [Other languages](languages.md) has example
clients. An `optional` field's absence differs from zero; any other field that is left out is zero
or empty.
"""
_CODE_OR_WORD = re.compile(r"`[^`]*`|\b(?P<name>[A-Z]\w+)(?P<field>\.[a-z_]+)?|[*<\[]")

_Field = pb.FieldDescriptorProto
_File = pb.FileDescriptorProto


class Reference:
    def __init__(self, files: Iterable[_File]) -> None:
        order = [f"bcemo/v1/{name}.proto" for name in (*_SERVICES, *_TYPES)]
        self._files = sorted(files, key=lambda file: order.index(file.name))
        self._services = [service for file in self._files for service in file.service]
        self._messages = {m.name: m for file in self._files for m in file.message_type}
        self._comments = comments_of(self._files)
        self._anchors = {name: name.lower() for name in self._comments if "." not in name}
        methods = [method for service in self._services for method in service.method]
        self._anchors |= {method.name: method.name.lower() for method in methods}
        # A call's request and reply are shown with the call, and have no heading of their own.
        self._call_anchors = {
            short(name): method.name.lower()
            for method in methods
            for name in (method.input_type, method.output_type)
        }
        self._anchors |= self._call_anchors

    def paragraphs(self) -> Iterator[str]:
        yield _INTRODUCTION.rstrip()
        calls = (
            (self._link(service.name), ", ".join(self._link(call.name) for call in service.method))
            for service in self._services
        )
        yield _table(("Service", "Calls"), calls)
        for file in self._files:
            for service in file.service:
                yield from self._service(service)
            if not file.service:
                yield f"## Types of {file.name.rpartition('/')[2]}"
            yield from self._types(file)

    def _service(self, service: pb.ServiceDescriptorProto) -> Iterator[str]:
        yield f"## {service.name}"
        yield self._prose(service.name)
        for method in service.method:
            yield f"### {method.name}"
            yield self._prose(f"{service.name}.{method.name}")
            yield self._fields(
                "Requests" if method.client_streaming else "Request", method.input_type
            )
            yield self._fields(
                "Replies" if method.server_streaming else "Reply", method.output_type
            )

    def _types(self, file: _File) -> Iterator[str]:
        for message in file.message_type:
            if message.name not in self._call_anchors:
                yield f"### {message.name}"
                yield self._prose(message.name)
                if message.field:
                    yield self._fields("Field", message.name)
        for enum in file.enum_type:
            yield f"### {enum.name}"
            yield self._prose(enum.name)
            values = ((f"`{v.name}`", self._prose(f"{enum.name}.{v.name}")) for v in enum.value)
            yield _table(("Value", "Meaning"), values)

    def _fields(self, title: str, type_name: str) -> str:
        message, rows = self._messages[short(type_name)], []
        for field in message.field:
            name = f"`{field.name}`"
            if field.HasField("oneof_index") and not field.proto3_optional:
                group = message.oneof_decl[field.oneof_index].name
                heading = f"One of (`{group}`):", "", self._prose(f"{message.name}.{group}")
                rows += [] if heading in rows else [heading]
                name = f"• {name}"
            rows.append(
                (name, self._type(field, message), self._prose(f"{message.name}.{field.name}"))
            )
        return (
            _table((title, "Type", "Meaning"), rows) if rows else f"The {title.lower()} is empty."
        )

    def _type(self, field: _Field, message: pb.DescriptorProto) -> str:
        name = short(field.type_name)
        for entry in message.nested_type:
            if entry.name == name and entry.options.map_entry:
                return "map of {} to {}".format(*(self._type(part, entry) for part in entry.field))
        if field.type_name.startswith(".bcemo."):
            name = self._link(name)
        else:
            name = field.type_name[1:] or _Field.Type.Name(field.type).removeprefix("TYPE_").lower()
        if field.label == _Field.LABEL_REPEATED:
            return f"repeated {name}"
        return f"optional {name}" if field.proto3_optional else name

    def _link(self, name: str, member: str = "") -> str:
        return f"[{name}{member}](#{self._anchors[name]})"

    def _prose(self, name: str) -> str:
        return _CODE_OR_WORD.sub(self._marked_up, self._comments[name])

    def _marked_up(self, match: re.Match[str]) -> str:
        name, field = match["name"], match["field"] or ""
        if name is None:
            return match[0] if match[0].startswith("`") else f"\\{match[0]}"
        # Alone, a name such as Limit may be only a sentence's first word.
        if name not in self._anchors or (name.istitle() and not field):
            return match[0]
        if field and name + field not in self._comments:
            raise LookupError(f"a comment mentions {name}{field}, which does not exist")
        return self._link(name, field)


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    def line(cells: Iterable[str]) -> str:
        escaped = (cell.replace("|", "\\|").replace("\n\n", " ") for cell in cells)
        return f"| {' | '.join(escaped)} |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


if __name__ == "__main__":
    page = "\n\n".join(Reference(files_from_input()).paragraphs())
    sys.stdout.buffer.write(f"{page}\n".encode())
