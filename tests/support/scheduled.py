"""Drives hecc and hybrid through plugin.h, with no core in between."""

import ctypes
import tempfile
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache

from opgain.plugins import load_plugins

START, STATUS, SCALAR, INPUTS, OUTPUTS, STRIDE = 0, 4, 0x80, 0x1000, 0x2000, 0x80
_plugins = cache(load_plugins)


class DeviceError(Exception):
    pass


def _struct(**fields):
    return type("Struct", (Structure,), {"_fields_": list(fields.items())})


_Parameter = _struct(name=c_char_p, value=c_char_p)
_Counter = _struct(name=c_char_p, value=c_uint64)
_Reply = _struct(data=c_uint32, ready=c_uint64)
_Device = _struct(
    name=c_char_p,
    base=c_uint32,
    create=CFUNCTYPE(c_void_p, POINTER(_Parameter), c_size_t),
    read=CFUNCTYPE(_Reply, c_void_p, c_uint32, c_uint32, c_uint64),
    write=CFUNCTYPE(_Reply, c_void_p, c_uint32, c_uint32, c_uint32, c_uint64),
    finish=c_void_p,
    counters=CFUNCTYPE(POINTER(_Counter), c_void_p, POINTER(c_size_t)),
    error=CFUNCTYPE(c_char_p, c_void_p),
)
_Plugin = _struct(
    version=c_uint32,
    name=c_char_p,
    instructions=c_void_p,
    instruction_count=c_size_t,
    state_words=c_size_t,
    device=POINTER(_Device),
)


@cache
def _interface(library):
    with tempfile.NamedTemporaryFile(suffix=".so") as file:
        file.write(library)
        file.flush()
        entry = ctypes.CDLL(file.name).opgain_plugin_entry
    entry.restype = POINTER(_Plugin)
    return entry().contents.device.contents


def keys(device, **values):
    return {f"coprocessor.{device}.{key}": value for key, value in values.items()}


class Device:
    def __init__(self, name, parameters, machine=None):
        plugins = _plugins().for_job(machine or {}, {name: parameters})
        plugin = next(plugin for plugin in plugins if plugin.name == name)
        pairs = [_Parameter(k.encode(), v.encode()) for k, v in plugin.parameters.items()]
        self.interface = _interface(plugin.library)
        self.handle = self.interface.create((_Parameter * len(pairs))(*pairs), len(pairs))
        self.words = (int(parameters["modulus"], 16).bit_length() + 30) // 32
        self.cycle = 0
        self._check()

    def read(self, offset, size=4):
        return self._finish(self.interface.read(self.handle, offset, size, self.cycle))

    def write(self, offset, data, size=4):
        self._finish(self.interface.write(self.handle, offset, size, data, self.cycle))

    def run(self, inputs, outputs, scalar=0, bits=0):
        """The first `outputs` outputs, and the status."""
        for number, value in enumerate(inputs):
            self._put(INPUTS + STRIDE * number, value, self.words)
        self._put(SCALAR, scalar, (bits + 31) // 32)
        self.write(START, bits)
        status = self.read(STATUS)
        return tuple(self._get(OUTPUTS + STRIDE * number) for number in range(outputs)), status

    @property
    def counters(self):
        count = c_size_t()
        listed = self.interface.counters(self.handle, count)
        return {listed[i].name.decode(): listed[i].value for i in range(count.value)}

    def _put(self, offset, value, words):
        for word in range(words):
            self.write(offset + 4 * word, value >> 32 * word & 0xFFFFFFFF)

    def _get(self, offset):
        return sum(self.read(offset + 4 * word) << 32 * word for word in range(self.words))

    def _finish(self, reply):
        self._check()
        self.cycle = reply.ready
        return reply.data

    def _check(self):
        if error := self.interface.error(self.handle):
            raise DeviceError(error.decode())
