"""Take the fixed picture size out of an ONNX file, so that a look costs only the pixels that it needs.

The file is protobuf. Four fields are touched, which is not worth installing the `onnx` package on a board.
"""

from collections.abc import Callable, Iterator, Mapping

# The numbers of the fields in onnx.proto.
GRAPH = 7  # of a model
INPUT, OUTPUT, VALUE_INFO = 11, 12, 13  # of a graph
TYPE, TENSOR_TYPE, SHAPE = 2, 1, 2  # of a value, its type, and a tensor's type
VARINT, LENGTH_FIRST, FIXED_BYTES = 0, 2, {1: 8, 5: 4}  # the ways in which a field is written

Edit = Callable[[bytes], bytes] | None  # None removes the field


def without_shapes(model: bytes) -> bytes:
    """The same model with no declared shapes. Whether it then runs at another size has to be tried."""
    value = _editor({TYPE: _editor({TENSOR_TYPE: _editor({SHAPE: None})})})
    return _editor({GRAPH: _editor({INPUT: value, OUTPUT: value, VALUE_INFO: None})})(model)


def _editor(edits: Mapping[int, Edit]) -> Callable[[bytes], bytes]:
    def pieces(message: bytes) -> Iterator[bytes]:
        at = 0
        while (start := at) < len(message):
            key, at = _read_varint(message, at)
            if key & 7 in FIXED_BYTES:
                at += FIXED_BYTES[key & 7]
            else:
                length, body = _read_varint(message, at)
                tag, at = message[start:at], body + length * (key & 7 == LENGTH_FIRST)
            if key >> 3 not in edits:
                yield message[start:at]
            elif edit := edits[key >> 3]:
                content = edit(message[body:at])
                yield tag + _varint(len(content)) + content

    return lambda message: b"".join(pieces(message))


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = bits = 0
    while data[at] & 128:
        value, bits, at = value | (data[at] & 127) << bits, bits + 7, at + 1
    return value | data[at] << bits, at + 1


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
