"""Items and features as JSON documents and plain arrays of numbers. Nothing is pickled."""

import dataclasses
import io
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alcurio_gui.data.dataset import Audio, Dataset, Labels, Rating, Truth, Votes
from alcurio_gui.project.feature_sets import FeatureSet

_PIECE_BYTES = 16 << 20
_KINDS = {k.__name__: k for k in (Dataset, Labels, Rating, Votes, Audio, Truth, FeatureSet)}


def pack(value: Any, arrays: list[NDArray[Any]]) -> Any:
    """A value for JSON, which refers by number to the arrays that this appends."""
    if dataclasses.is_dataclass(value):
        fields = {f.name: pack(getattr(value, f.name), arrays) for f in dataclasses.fields(value)}
        return {type(value).__name__: fields}
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "OU":
            return {"texts": value.tolist()}
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, Mapping):
        return {"named": {name: pack(each, arrays) for name, each in value.items()}}
    if isinstance(value, list | tuple):
        return [pack(each, arrays) for each in value]
    return {"path": value.as_posix()} if isinstance(value, Path) else value


def unpack(value: Any, arrays: Sequence[NDArray[Any]]) -> Any:
    """The reverse of `pack`."""
    if isinstance(value, list):
        return tuple(unpack(each, arrays) for each in value)
    if not isinstance(value, dict):
        return value
    ((kind, inside),) = value.items()
    match kind:
        case "texts":
            return np.array(inside, dtype=object)
        case "array":
            return arrays[inside]
        case "path":
            return Path(inside)
    parts = {name: unpack(each, arrays) for name, each in inside.items()}
    return parts if kind == "named" else _KINDS[kind](**parts)


def pieces(array: NDArray[Any]) -> Iterator[tuple[bytes, int]]:
    """An array as `.npy` files that are small enough for SQLite, each with its checksum."""
    for rows in np.array_split(array, array.nbytes // _PIECE_BYTES + 1):
        np.save(buffer := io.BytesIO(), rows, allow_pickle=False)
        yield (npy := buffer.getvalue()), zlib.crc32(npy)


def arrays_from(rows: Iterable[tuple[int, bytes, int]]) -> list[NDArray[Any]]:
    """The reverse of `pieces`, from rows of an array's number, a piece and its checksum."""
    arrays = defaultdict(list)
    for number, npy, checksum in rows:
        if zlib.crc32(npy) != checksum:
            raise ValueError("an array's checksum")
        arrays[number].append(np.load(io.BytesIO(npy), allow_pickle=False))
    return list(map(np.concatenate, arrays.values()))
