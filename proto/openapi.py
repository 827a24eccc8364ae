"""Prints the OpenAPI description that the server serves, given the .proto files' descriptors.

The schemas follow https://protobuf.dev/programming-guides/json/, and the paths and errors follow
https://connectrpc.com/docs/protocol.
"""

import json
import re
import sys
from collections.abc import Sequence
from typing import Any

from google.protobuf import descriptor_pb2 as pb

from comments import comments_of, files_from_input, short

Json = dict[str, Any]
_Field = pb.FieldDescriptorProto

_INTRODUCTION = """\
bcemo finds the solution that a person likes best among conflicting objectives. Every call is a \
POST with a JSON body, by the Connect protocol. Interact, a two-way stream, is served only as gRPC.

Descriptions spell fields in snake_case, and JSON in lowerCamelCase; a request may use either. A \
reply leaves out a field that is zero or empty, unless its absence has a meaning of its own. An \
unknown field in a request is an error, but later versions may add fields to replies."""
_STREAMING = (
    "The request and each reply are JSON, after a byte of flags and a four-byte length. The last "
    "message has the flags 2, and any `error`. The others are {} and {}."
)
_WHOLE = {"type": ["integer", "string"], "pattern": "^-?[0-9]+$"}  # Replies have it as a string.
_SCALARS: dict[int, Json] = {
    _Field.TYPE_BOOL: {"type": "boolean"},
    _Field.TYPE_BYTES: {"type": "string", "contentEncoding": "base64"},
    _Field.TYPE_DOUBLE: {"type": ["number", "string"], "pattern": "^(NaN|-?Infinity)$"},
    _Field.TYPE_INT32: {"type": "integer", "format": "int32"},
    _Field.TYPE_INT64: _WHOLE,
    _Field.TYPE_STRING: {"type": "string"},
    _Field.TYPE_UINT64: _WHOLE,
}
_WELL_KNOWN: dict[str, Json] = {
    ".google.protobuf.Duration": {
        "type": "string",
        "pattern": r"^-?[0-9]+(\.[0-9]{1,9})?s$",
        "examples": ["90s"],
    },
    ".google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
}
_ERROR = {
    "type": "object",
    "description": "Why a call was refused.",
    "required": ["code"],
    "properties": {
        "code": {"type": "string", "description": "The gRPC status, such as `invalid_argument`."},
        "message": {"type": "string", "description": "For people; its words may change."},
        "details": {
            "type": "array",
            "description": "A google.rpc.ErrorInfo, and for bad input a google.rpc.BadRequest.",
            "items": {
                "type": "object",
                "properties": {
                    "type": {"type": "string"},
                    "value": {"type": "string", "description": "The binary message, in base64."},
                    "debug": {
                        "type": "object",
                        "description": "The same as JSON. An ErrorInfo's `reason` is stable.",
                    },
                },
            },
        },
    },
}
_CODE_OR_MARKUP = re.compile(r"(`[^`]*`)|[*<\[]")


class Description:
    def __init__(self, files: Sequence[pb.FileDescriptorProto]) -> None:
        self._files, self._comments = files, comments_of(files)

    def document(self) -> Json:
        [package] = {file.package for file in self._files}
        services = [service for file in self._files for service in file.service]
        schemas = {m.name: self._message(m) for file in self._files for m in file.message_type}
        schemas |= {enum.name: self._enum(enum) for file in self._files for enum in file.enum_type}
        refusal = {"description": "The call was refused.", "content": _json("Error")}
        return {
            "openapi": "3.1.0",
            "info": {"title": "bcemo", "version": package, "description": _INTRODUCTION},
            "servers": [{"url": ".", "description": "Wherever this description was fetched."}],
            "security": [{"token": []}],
            "tags": [{"name": s.name, "description": self._prose(s.name)} for s in services],
            "paths": {
                f"/{package}.{service.name}/{method.name}": {"post": self._call(service, method)}
                for service in services
                for method in service.method
                if not method.client_streaming
            },
            "components": {
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
                "responses": {"Refusal": refusal},
                "schemas": {**schemas, "Error": _ERROR},
            },
        }

    def _call(self, service: pb.ServiceDescriptorProto, method: pb.MethodDescriptorProto) -> Json:
        names = short(method.input_type), short(method.output_type)
        prose = self._prose(f"{service.name}.{method.name}")
        request, reply = map(_json, names)
        if method.server_streaming:
            prose += f"\n\n{_STREAMING.format(*names)}"
            request = reply = {"application/connect+json": {}}
        return {
            "operationId": method.name,
            "summary": method.name,
            "description": prose,
            "tags": [service.name],
            "requestBody": {"required": True, "content": request},
            "responses": {
                "200": {"description": self._prose(names[1]), "content": reply},
                "default": {"$ref": "#/components/responses/Refusal"},
            },
        }

    def _message(self, message: pb.DescriptorProto) -> Json:
        paragraphs = [self._prose(message.name)]
        for place, group in enumerate(message.oneof_decl):
            names = [
                f"`{field.json_name}`"
                for field in message.field
                if field.HasField("oneof_index")
                and field.oneof_index == place
                and not field.proto3_optional
            ]
            if names:
                rule = self._prose(f"{message.name}.{group.name}")
                paragraphs.append(f"Only one of {', '.join(names)} may be set. {rule}".strip())
        properties = {
            field.json_name: _schema(field, message)
            | {"description": self._prose(f"{message.name}.{field.name}")}
            for field in message.field
        }
        return {"type": "object", "description": "\n\n".join(paragraphs), "properties": properties}

    def _enum(self, enum: pb.EnumDescriptorProto) -> Json:
        names = [value.name for value in enum.value]
        meanings = "".join(f"\n- `{name}`: {self._prose(f'{enum.name}.{name}')}" for name in names)
        return {
            "type": "string",
            "description": f"{self._prose(enum.name)}\n{meanings}",
            "enum": names,
        }

    def _prose(self, name: str) -> str:
        """As Markdown, in which "Bearer <token>" would otherwise lose its last word."""
        return _CODE_OR_MARKUP.sub(lambda match: match[1] or f"\\{match[0]}", self._comments[name])


def _schema(field: _Field, message: pb.DescriptorProto) -> Json:
    for entry in message.nested_type:
        if entry.name == short(field.type_name) and entry.options.map_entry:
            return {"type": "object", "additionalProperties": _schema(entry.field[1], entry)}
    if field.type_name:
        one = _WELL_KNOWN.get(field.type_name) or _reference(short(field.type_name))
    else:
        one = _SCALARS[field.type]
    return {"type": "array", "items": one} if field.label == _Field.LABEL_REPEATED else one


def _reference(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def _json(name: str) -> Json:
    return {"application/json": {"schema": _reference(name)}}


if __name__ == "__main__":
    text = json.dumps(Description(files_from_input()).document(), indent=1)
    sys.stdout.buffer.write(f"{text}\n".encode())
