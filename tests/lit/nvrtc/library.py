"""An NVRTC library, through ctypes. The first argument of the test program is its path."""

import ctypes
import re
import sys
from types import SimpleNamespace

path = sys.argv.pop(1)
nvrtc = ctypes.CDLL(path)
nvrtc.nvrtcGetErrorString.restype = ctypes.c_char_p

SUCCESS, INVALID_INPUT, INVALID_PROGRAM, INVALID_OPTION, COMPILATION = 0, 3, 4, 5, 6
KERNEL = "__global__ void k(float *p) { *p = sqrtf(p[1]) / p[2] + p[3] * p[4]; }"


def strings(texts):
    return (ctypes.c_char_p * len(texts))(*[text.encode() for text in texts])


def create(source=KERNEL, name="a.cu", headers=None):
    program, headers = ctypes.c_void_p(), headers or {}
    lists = strings(list(headers.values())), strings(list(headers))
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), name.encode(), len(headers), *lists) == 0
    return program


def output(program, kind):
    size = ctypes.c_size_t(99)
    assert getattr(nvrtc, f"nvrtcGet{kind}Size")(program, ctypes.byref(size)) == SUCCESS
    buffer = ctypes.create_string_buffer(b"?" * (size.value + 1))
    assert getattr(nvrtc, f"nvrtcGet{kind}")(program, buffer) == SUCCESS
    assert buffer.raw[size.value] == ord("?"), "it wrote past the size"
    return buffer.raw[: size.value]


def text(program, kind):
    raw = output(program, kind)
    assert raw[-1] == 0
    return raw[: raw.index(0)].decode()


def lowered(program, expression):
    name = ctypes.c_char_p()
    return nvrtc.nvrtcGetLoweredName(program, expression.encode(), ctypes.byref(name)) or name.value.decode()


def build(source=KERNEL, *options, names=(), **rest):
    program = create(source, **rest)
    for name in names:
        assert nvrtc.nvrtcAddNameExpression(program, name.encode()) == SUCCESS
    result = SimpleNamespace(
        status=nvrtc.nvrtcCompileProgram(program, len(options), strings(options)),
        ptx=text(program, "PTX"),
        log=text(program, "ProgramLog"),
        cubin=output(program, "CUBIN"),
        names=[lowered(program, name) for name in names],
    )
    assert nvrtc.nvrtcDestroyProgram(ctypes.byref(program)) == SUCCESS and not program
    return result


def ptx(source=KERNEL, *options, **rest):
    result = build(source, *options, **rest)
    assert result.status == SUCCESS, result.log
    return result.ptx


def functions(code):
    """The linkage of each function and kernel, by name."""
    found = re.findall(r"^(?:\.(visible|weak|extern) )?\.(?:func|entry)\s+(?:\(.*?\) )?(\w+)", code, re.MULTILINE)
    return {name: linkage for linkage, name in found}
