"""Plain R values in R's own binary format (`serialize(xdr = FALSE, version = 2)`).

Both hosts exchange only these bytes, so neither rpy2's nor reticulate's converters touch a value.
The format is in "R Internals", section 1.8.
"""

import struct
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd


class Type(IntEnum):
    SYMBOL = 1
    PAIR = 2
    TEXT = 9
    LOGICAL = 10
    INTEGER = 13
    DOUBLE = 14
    CHARACTER = 16
    LIST = 19
    NULL = 254
    REFERENCE = 255


NA_INTEGER = -(2**31)
NA_DOUBLE = np.array(0x7FF80000000007A2, dtype=np.uint64).view(np.float64)

_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG, _UTF8 = 1 << 8, 1 << 9, 1 << 10, 1 << 15
_DTYPES = {Type.LOGICAL: np.int32, Type.INTEGER: np.int32, Type.DOUBLE: np.float64}
_INT = struct.Struct("=i")
_HEADER = b"B\n" + struct.pack("=3i", 2, 0x040000, 0x020300)


@dataclass
class Vector:
    type: Type
    data: Any
    """An array of numbers, a sequence of `str | None`, or a list of `Vector | None`."""
    attributes: dict[str, Vector] = field(default_factory=dict)

    def texts(self, attribute: str) -> list[Any]:
        return list(self.attributes[attribute].data) if attribute in self.attributes else []


def strings(*values: str | None) -> Vector:
    return Vector(Type.CHARACTER, values)


def dumps(value: Vector | None) -> bytearray:
    pieces: list[Any] = [_HEADER]
    _write(value, pieces)
    return bytearray().join(pieces)


def loads(message: Any) -> Vector | None:
    return _Reader(message).value()


def _write(value: Vector | None, pieces: list[Any]) -> None:
    if value is None:
        pieces.append(_INT.pack(Type.NULL))
        return
    flags = _HAS_ATTRIBUTES * bool(value.attributes) | _IS_OBJECT * ("class" in value.attributes)
    pieces += [_INT.pack(value.type | flags), _INT.pack(len(value.data))]
    if value.type == Type.LIST:
        for item in value.data:
            _write(item, pieces)
    elif value.type == Type.CHARACTER:
        codes, distinct = pd.factorize(np.asarray(value.data, dtype=object))
        encoded = np.array([*map(_text, distinct), _text(None)], dtype=object)
        pieces.append(b"".join(encoded[codes].tolist()))
    else:
        pieces.append(np.ascontiguousarray(value.data, dtype=_DTYPES[value.type]).data)
    for name, attribute in value.attributes.items():
        pieces += [_INT.pack(Type.PAIR | _HAS_TAG), _INT.pack(Type.SYMBOL), _text(name)]
        _write(attribute, pieces)
    if value.attributes:
        _write(None, pieces)


def _text(text: str | None) -> bytes:
    if text is None:
        return struct.pack("=2i", Type.TEXT, -1)
    encoded = text.encode()
    return struct.pack("=2i", Type.TEXT | _UTF8, len(encoded)) + encoded


class _Reader:
    def __init__(self, message: Any) -> None:
        self._bytes, self._at = memoryview(message).cast("B"), len(_HEADER)
        self._symbols: list[str | None] = []

    def value(self) -> Vector | None:
        flags = self._int()
        type = Type(flags & 0xFF)
        if type == Type.NULL:
            return None
        length = self._int()
        data: Any
        if type == Type.LIST:
            data = [self.value() for _ in range(length)]
        elif type == Type.CHARACTER:
            data = [self._text() for _ in range(length)]
        else:
            data = np.frombuffer(self._bytes, _DTYPES[type], length, self._at)
            self._at += data.nbytes
        return Vector(type, data, self._attributes() if flags & _HAS_ATTRIBUTES else {})

    def _attributes(self) -> dict[Any, Any]:
        attributes = {}
        while self._int() & 0xFF == Type.PAIR:
            name = self._symbol()
            attributes[name] = self.value()
        return attributes

    def _symbol(self) -> str | None:
        flags = self._int()
        if flags & 0xFF == Type.REFERENCE:
            return self._symbols[(flags >> 8) - 1]
        self._symbols.append(self._text())
        return self._symbols[-1]

    def _text(self) -> str | None:
        self._int()
        length = self._int()
        if length < 0:
            return None
        self._at += length
        return str(self._bytes[self._at - length : self._at], "utf-8")

    def _int(self) -> int:
        self._at += _INT.size
        return _INT.unpack_from(self._bytes, self._at - _INT.size)[0]
