"""The comments of the .proto files, for the API's page and its OpenAPI description."""

import sys
from collections.abc import Iterable, Iterator, Sequence

from google.protobuf import descriptor_pb2 as pb

SourcePath = tuple[int, ...]  # Identifies a declaration, as in SourceCodeInfo.Location.path.
_File = pb.FileDescriptorProto


def files_from_input() -> Sequence[_File]:
    """Standard input has the files' descriptors with their comments, as `buf build` gives them."""
    return pb.FileDescriptorSet.FromString(sys.stdin.buffer.read()).file


def comments_of(files: Iterable[_File]) -> dict[str, str]:
    """By name, or by "Parent.member". Each paragraph is on one line."""
    found = {}
    for file in files:
        comments = {tuple(at.path): at.leading_comments for at in file.source_code_info.location}
        for name, path in _declarations(file):
            paragraphs = comments.get(path, "").split("\n\n")
            found[name] = "\n\n".join(" ".join(text.split()) for text in paragraphs)
    return found


def _declarations(file: _File) -> Iterator[tuple[str, SourcePath]]:
    for i, message in enumerate(file.message_type):
        path = _File.MESSAGE_TYPE_FIELD_NUMBER, i
        yield message.name, path
        for j, field in enumerate(message.field):
            yield f"{message.name}.{field.name}", (*path, message.FIELD_FIELD_NUMBER, j)
        for j, group in enumerate(message.oneof_decl):
            yield f"{message.name}.{group.name}", (*path, message.ONEOF_DECL_FIELD_NUMBER, j)
    for i, enum in enumerate(file.enum_type):
        path = _File.ENUM_TYPE_FIELD_NUMBER, i
        yield enum.name, path
        for j, value in enumerate(enum.value):
            yield f"{enum.name}.{value.name}", (*path, enum.VALUE_FIELD_NUMBER, j)
    for i, service in enumerate(file.service):
        path = _File.SERVICE_FIELD_NUMBER, i
        yield service.name, path
        for j, method in enumerate(service.method):
            yield f"{service.name}.{method.name}", (*path, service.METHOD_FIELD_NUMBER, j)


def short(type_name: str) -> str:
    return type_name.rpartition(".")[2]
