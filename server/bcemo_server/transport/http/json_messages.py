"""Messages to and from protobuf's JSON.

Google's library reads, since its errors give a path and it bounds nesting. protobuf-py writes,
since it does that eight times as fast.
"""

import functools
import re
from collections.abc import Iterator

from google.protobuf import descriptor_pb2, descriptor_pool, json_format
from google.protobuf.descriptor import FileDescriptor
from google.protobuf.message_factory import GetMessageClass
from protobuf import Message
from protobuf.wkt import FileDescriptorSet

from bcemo_server.errors import RefusalError, invalid, quoted, suggestion
from bcemo_server.service.calls import METHODS

_UNKNOWN_FIELD = re.compile(r'type "([\w.]+)" has no field named "(.*)" at "\w+\.?([^"]*)"', re.S)
_ENCLOSING_FIELD = re.compile(r"Failed to parse (\w+) field: ")
_LONGEST_MESSAGE = 300


def request_from_json(method: str, body: bytes) -> bytes:
    request = GetMessageClass(METHODS[method].input_type)()
    try:
        if not (text := body.decode("utf-8-sig").strip() or "{}").startswith("{"):
            raise invalid("request", "must be a JSON object", "MALFORMED_REQUEST")
        return json_format.Parse(text, request).SerializeToString()
    except UnicodeDecodeError:
        raise invalid("request", "must be UTF-8", "MALFORMED_REQUEST") from None
    except json_format.ParseError as error:
        raise _explained(str(error).encode(errors="replace").decode()) from None


def reply_to_json(method: str, payload: bytes) -> bytes:
    return rebuilt(METHODS[method].output_type.full_name, payload).to_json().encode()


def rebuilt(type_name: str, payload: bytes) -> Message[str]:
    """A serialised message as protobuf-py holds it."""
    return _message_type(type_name).from_binary(payload)


def _explained(error: str) -> RefusalError:
    if unknown := _UNKNOWN_FIELD.search(error):
        type_name, name, path = unknown.groups()
        fields = descriptor_pool.Default().FindMessageTypeByName(type_name).fields
        known = [field.json_name for field in fields]
        advice = suggestion(name, known) or f"; it has {', '.join(known) or 'none'}"
        return invalid(path or "request", f"has no field {quoted(name)}{advice}")
    path = ".".join(_ENCLOSING_FIELD.findall(error[:_LONGEST_MESSAGE]))
    message = _ENCLOSING_FIELD.sub("", error)[:_LONGEST_MESSAGE].rstrip(".")
    return invalid(path, message) if path else invalid("request", message, "MALFORMED_REQUEST")


@functools.cache
def _message_type(name: str) -> type[Message[str]]:
    files = dict.fromkeys(_with_imports(descriptor_pool.Default().FindFileContainingSymbol(name)))
    described = descriptor_pb2.FileDescriptorSet(file=map(_described, files))
    registry = FileDescriptorSet.from_binary(described.SerializeToString()).to_registry()
    if (message := registry.message(name)) is None:
        raise LookupError(name)
    return message.type


def _with_imports(file: FileDescriptor) -> Iterator[FileDescriptor]:
    for dependency in file.dependencies:
        yield from _with_imports(dependency)
    yield file


def _described(file: FileDescriptor) -> descriptor_pb2.FileDescriptorProto:
    """With the JSON names, which generated Python leaves out and protobuf-py does not derive."""
    described = descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb)
    pending = [(m, file.message_types_by_name[m.name]) for m in described.message_type]
    for message, source in pending:
        pending += [(m, source.nested_types_by_name[m.name]) for m in message.nested_type]
        for field in message.field:
            field.json_name = source.fields_by_name[field.name].json_name
    return described
