"""`c_api`: load and call the model through TensorFlow's C library, with ctypes."""

from __future__ import annotations

import ctypes
import glob
import os
import struct
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import Any, Sequence

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import errors_impl

from ..data.calls import Caller
from ..data.tensors import Tensor, held_as
from ..job import Broken, Job, Refused, Unavailable
from ..messages import Reading
from ..process import blame
from .session import Fetch, load_graph

#: Where a wheel has the library, the newest layout first. To 2.1 it is in `tensorflow_core`.
_LIBRARIES = ("libtensorflow_cc.*", "python/_pywrap_tensorflow_internal.so")
#: The two low bits of a TF_TString say where its bytes are.
_SMALL, _LARGE, _OFFSET, _VIEW = range(4)
_STRING_BYTES = 24


class _Pointer(c_void_p):
    """ctypes turns a plain `c_void_p` into an integer, which it then passes on as 32 bits."""


class _Output(ctypes.Structure):
    _fields_ = (("operation", _Pointer), ("index", c_int))


def load(job: Job[Reading]) -> Caller:
    return load_graph(job, _Session().load)


class _Session:
    """One loaded model. Only inputs and outputs are freed, since its process soon ends."""

    def __init__(self) -> None:
        top = os.path.dirname(tf.sysconfig.get_include())
        found = [path for name in _LIBRARIES for path in glob.glob(f"{glob.escape(top)}/{name}")]
        if not found:
            raise Unavailable("this build of TensorFlow has no C library where wheels keep it")
        self._c = c = ctypes.CDLL(found[0])
        pointers = """NewStatus NewGraph NewSessionOptions LoadSessionFromSavedModel
            GraphOperationByName AllocateTensor TensorData"""
        for name in pointers.split():
            getattr(c, f"TF_{name}").restype = _Pointer
        c.TF_Message.restype, c.TF_Dim.restype = c_char_p, c_int64
        c.TF_TensorByteSize.restype = c_size_t
        self._status, self._graph = c.TF_NewStatus(), c.TF_NewGraph()
        #: Before 2.4, a tensor of strings is a table of offsets, and then each length and string.
        self._offset_table = hasattr(c, "TF_StringEncode")
        #: The strings that tensors point to. A model may keep those pointers between calls.
        self._lent: list[Any] = []

    def load(self, folder: str, tags: Sequence[str]) -> Fetch:
        c, names = self._c, _array(c_char_p, [tag.encode() for tag in tags])
        model = os.fsencode(folder), *names, self._graph
        self._session = c.TF_LoadSessionFromSavedModel(
            c.TF_NewSessionOptions(), None, *model, None, self._status
        )
        self._check()
        return self._fetch

    def _fetch(self, feeds: dict[str, Tensor], names: list[str]) -> list[Tensor | None]:
        c, ends = self._c, {name: self._find(name) for name in (*feeds, *names)}
        wanted = [name for name in names if ":" in name]  # the others are operations to run
        fed, _ = _array(_Pointer, [self._write(tensor) for tensor in feeds.values()])
        got = (_Pointer * len(wanted))()
        inputs = _array(_Output, [ends[name] for name in feeds])[0], fed, len(fed)
        outputs = _array(_Output, [ends[name] for name in wanted])[0], got, len(got)
        targets = _array(_Pointer, [ends[name].operation for name in names if ":" not in name])
        c.TF_SessionRun(self._session, None, *inputs, *outputs, *targets, None, self._status)
        self._check()
        found = dict(zip(wanted, map(self._read, got)))
        for tensor in (*fed, *got):
            c.TF_DeleteTensor(tensor)
        return [found.get(name) for name in names]

    def _find(self, name: str) -> _Output:
        node, _, index = name.partition(":")
        operation = self._c.TF_GraphOperationByName(self._graph, node.encode())
        if not operation:
            raise Refused(f"the loaded graph lacks '{node}', which the signature names")
        return _Output(operation, int(index or 0))

    def _check(self) -> None:
        code = self._c.TF_GetCode(self._status)
        if code:
            name = errors_impl.exception_type_from_error_code(code).__name__
            message = self._c.TF_Message(self._status).decode("utf-8", "replace")
            if blame.tool_had_no_chance(message):
                raise Broken(f"{name}: {message}")
            raise Refused(f"{name}: {message}", name)

    def _write(self, tensor: Tensor) -> _Pointer:
        array = tensor.array
        if tensor.dtype == "string":
            data = self._encode(list(array.flat))
        elif tensor.dtype == "bfloat16":
            data = (array.astype("float32").view("uint32") >> 16).astype("uint16").tobytes()
        else:
            data = array.tobytes()
        dtype, shape = tf.as_dtype(tensor.dtype).as_datatype_enum, _array(c_int64, array.shape)
        made: _Pointer = self._c.TF_AllocateTensor(dtype, *shape, c_size_t(len(data)))
        ctypes.memmove(self._c.TF_TensorData(made), data, len(data))
        return made

    def _read(self, tensor: _Pointer) -> Tensor:
        c, start = self._c, self._c.TF_TensorData(tensor).value or 0
        dtype = tf.as_dtype(c.TF_TensorType(tensor)).name
        shape = [c.TF_Dim(tensor, axis) for axis in range(c.TF_NumDims(tensor))]
        data = bytes((ctypes.c_char * c.TF_TensorByteSize(tensor)).from_address(start))
        if dtype == "string":
            flat = np.array(self._decode(data, start, int(np.prod(shape))), dtype=object)
        elif dtype == "bfloat16":
            flat = (np.frombuffer(data, "uint16").astype("uint32") << 16).view("float32")
        else:
            flat = np.frombuffer(data, held_as(dtype))
        return Tensor(dtype, flat.reshape(shape))

    def _encode(self, items: list[bytes]) -> bytes:
        if self._offset_table:
            # The lengths are written as protobuf writes that of a field, after its one-byte tag.
            parts = [tf.train.BytesList(value=[item]).SerializeToString()[1:] for item in items]
            offsets = np.cumsum([0, *map(len, parts)], dtype="uint64")[:-1]
            return bytes(offsets.tobytes()) + b"".join(parts)
        buffers = [ctypes.create_string_buffer(item) for item in items]
        self._lent += buffers
        views = (((len(one) - 1) << 2 | _VIEW, ctypes.addressof(one)) for one in buffers)
        return b"".join(struct.pack("<QQ8x", *view) for view in views)

    def _decode(self, data: bytes, start: int, count: int) -> list[bytes]:
        if self._offset_table:
            bounds = [8 * count + at for at in struct.unpack_from(f"<{count}Q", data)] + [len(data)]
            parts = (b"\n" + data[begin:end] for begin, end in zip(bounds, bounds[1:]))
            return [tf.train.BytesList.FromString(part).value[0] for part in parts]
        items = []
        for at in range(0, count * _STRING_BYTES, _STRING_BYTES):
            size, second, third = struct.unpack_from("<QQQ", data, at)
            places = {
                _SMALL: (start + at + 1, size & 0xFF),
                _LARGE: (third, size),
                _OFFSET: (start + at + (size >> 32), size & 0xFFFFFFFF),
                _VIEW: (second, size),
            }
            address, size = places[size & 3]
            items.append(ctypes.string_at(address, size >> 2))
        return items


def _array(kind: Any, items: Sequence[Any]) -> tuple[Any, int]:
    return (kind * len(items))(*items), len(items)
