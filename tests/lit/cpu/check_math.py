"""Compares the CPU device's own `__nv_*` functions with a reference, on special and seeded random arguments.

usage: check_math.py python | check_math.py cpu | check_math.py libdevice FLAGS...
`python` takes the functions that Python has. `cpu` takes others, to compare GRIDKILN_TEST_DEVICE with the CPU device.
`libdevice` takes all, and runs NVIDIA's bodies as the PTX pipeline leaves them with each set of FLAGS, which also tests
the intrinsics that those use.
"""

import math
import os
import random
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

DEVICE = os.environ.get("GRIDKILN_TEST_DEVICE", "cpu")
THREADS = 160
SOURCES = 4
FORMATS = {"float": ("<f", "<I", 24, -149), "double": ("<d", "<Q", 53, -1074)}
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 1.5, 2.0, 2.5, -2.5, 3.0, 1e-40, 1e-20, 1e20, math.inf, -math.inf, math.nan]
EXACT = (
    r".*_r[nzdu]|(floor|ceil|trunc|l*rint|nearbyint|l*round|fabs|fmin|fmax|fma|sqrt|copysign|nextafter|fmod|remainder"
    r"|remquo|frexp|modf|ldexp|scalbn|logb|fdim|saturate)f?|.*_as_.*|hiloint2double|half2float"
)
# Near their zeros, or for large arguments, NVIDIA bounds only the absolute error of these.
ABSOLUTE = r"[jy][01n]f?|lgammaf?|fast_.*"


def bits_of(kind, value):
    if kind not in FORMATS:
        return value % 2 ** int(kind[1:])
    return struct.unpack(FORMATS[kind][1], struct.pack(FORMATS[kind][0], value))[0]


def value_of(kind, bits):
    return struct.unpack(FORMATS[kind][0], struct.pack(FORMATS[kind][1], bits))[0] if kind in FORMATS else bits


def samples(kind):
    draw = random.Random(kind)
    choices = {
        "small": lambda: draw.randrange(1, 5),
        "i16": lambda: draw.getrandbits(16),
        "i32": lambda: draw.choice([0, 1, -1, 1 << 31, draw.getrandbits(32), draw.getrandbits(32), draw.randrange(99)]),
        "i64": lambda: draw.choice([0, -1, 1 << 63, draw.getrandbits(64), draw.getrandbits(64), draw.getrandbits(40)]),
    }

    def real():
        return draw.choice([draw.choice(SPECIAL), draw.uniform(-1, 1), draw.uniform(0, 2), draw.uniform(-30, 30)])

    values = [choices.get(kind, real)() for _ in range(THREADS * SOURCES)]
    if kind in FORMATS:
        values[: len(SPECIAL) * SOURCES : SOURCES] = SPECIAL
    return [bits_of("i32" if kind == "small" else kind, value) for value in values]


TABLES = {kind: samples(kind) for kind in ["float", "double", "i16", "i32", "i64", "small"]}


def table_for(name, kind):
    return "small" if kind == "i32" and re.fullmatch(r"(r?norm|[jy]n|powi)f?", name) else kind


def results_of(name, result, parameters):
    written = [] if re.fullmatch(r"(r?norm|nan)f?", name) else [kind[:-1] for kind in parameters if kind.endswith("*")]
    return [kind for kind in [result, *written] if kind != "void"]


def call(name, result, parameters):
    """A function that calls `name` on a row of the tables, and stores its results as consecutive words."""
    body, arguments = [], []
    word = int(result != "void")
    for i, kind in enumerate(parameters):
        if kind.endswith("*") and len(results_of(name, result, parameters)) > word:
            body.append(f"%a{i} = getelementptr i64, ptr %out, i32 {word}")
            word += 1
        else:
            table = table_for(name, kind.rstrip("*").replace("i8", "i16"))
            element = "i32" if table == "small" else table
            body.append(f"%p{i} = getelementptr [{SOURCES} x {element}], ptr @{table}, i32 %row")
            body.append(f"%q{i} = getelementptr {element}, ptr %p{i}, i32 {i}")
            body.append(f"%a{i} = " + (f"bitcast ptr %p{i} to ptr" if "*" in kind else f"load {kind}, ptr %q{i}"))
        arguments.append("ptr" if "*" in kind else kind)
    operands = ", ".join(f"{kind} %a{i}" for i, kind in enumerate(arguments))
    body.append(f"{'%r = ' * (result != 'void')}call {result} @__nv_{name}({operands})")
    body += [f"store {result} %r, ptr %out"] * (result != "void")
    return [
        f"declare {result} @__nv_{name}({', '.join(arguments)})",
        f"define internal void @call.{name}(ptr %out, i32 %row) noinline {{",
        *body,
        "ret void }",
    ]


def module(functions):
    lines = ['target triple = "nvptx64-nvidia-cuda"']
    for table, values in TABLES.items():
        kind = {"float": "i32", "small": "i32", "double": "i64"}.get(table, table)
        lines.append(f"@{table} = constant [{len(values)} x {kind}] [{', '.join(f'{kind} {v}' for v in values)}]")
    kernel = ["define ptx_kernel void @k(ptr %out) {", "%row = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()"]
    for i, function in enumerate(functions):
        lines += call(*function)
        kernel.append(f"%out{i} = getelementptr [{THREADS} x [2 x i64]], ptr %out, i32 {i}, i32 %row")
        kernel.append(f"call void @call.{function[0]}(ptr %out{i}, i32 %row)")
    return "\n".join([*lines, *kernel, "ret void }"])


def output(command, source=None):
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def run(source, count, flags, device=DEVICE):
    words = f"u64x{count * THREADS * 2}"
    command = ["gridkiln", "run", "-", "-d", device, "--block", str(THREADS), *flags, words, "--print", "0"]
    return [int(word) for word in output(command, source).split()]


def arguments_of(name, parameters, row):
    kinds = [(i, kind) for i, kind in enumerate(parameters) if "*" not in kind]
    return [value_of(kind, TABLES[table_for(name, kind)][row * SOURCES + i]) for i, kind in kinds]


def agree(name, kind, got, wanted):
    if kind not in FORMATS:
        return got == wanted
    if not math.isfinite(got) or not math.isfinite(wanted) or re.fullmatch(EXACT, name):
        return repr(got) == repr(wanted)
    _, _, digits, lowest = FORMATS[kind]
    if re.fullmatch(ABSOLUTE, name):
        return abs(got - wanted) <= max(abs(wanted), 1) * (2e-5 if kind == "float" else 5e-12)
    return abs(got - wanted) <= 8 * max(abs(wanted) * 2.0**-digits, 2.0**lowest)


def against_python():
    unary = "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2 log10 log1p sqrt cbrt"
    names = {name: 1 for name in [*unary.split(), "erf", "erfc", "lgamma", "tgamma", "fabs"]}
    names |= {name: 2 for name in ["atan2", "hypot", "pow", "fmod", "remainder", "copysign"]}
    functions = [(name + "f" * (kind == "float"), kind, [kind] * names[name]) for name in names for kind in FORMATS]
    words = run(module(functions), len(functions), [])
    for i, (name, kind, parameters) in enumerate(functions):
        reference = getattr(math, name[: -1 if kind == "float" else None].replace("tgamma", "gamma"))
        for row in range(THREADS):
            arguments = arguments_of(name, parameters, row)
            try:
                wanted = value_of(kind, bits_of(kind, reference(*arguments)))
            except (ValueError, OverflowError):  # Where C gives a NaN or an infinity.
                continue
            got = value_of(kind, words[(i * THREADS + row) * 2])
            if not agree(name, kind, got, wanted):
                yield f"{name}{arguments} is {got}, and Python's is {wanted}"


def against_cpu():
    signatures = {
        "x x": "rcbrt rsqrt sinpi cospi erfinv erfcinv erfcx normcdf normcdfinv logb exp10 round",
        "x x x": "rhypot nextafter fdim",
        "x x x x": "norm3d rnorm3d",
        "x x x x x": "norm4d rnorm4d",
        "x x i32": "powi ldexp scalbn",
        "x x i32*": "frexp",
        "x x x*": "modf",
        "x x x i32*": "remquo",
        "x i32 x*": "norm rnorm",
        "void x x* x*": "sincos sincospi",
    }
    functions = []
    for signature, names in signatures.items():
        for kind in FORMATS:
            result, *parameters = signature.replace("x", kind).split()
            functions += [(name + "f" * (kind == "float"), result, parameters) for name in names.split()]
    own, cpu = (run(module(functions), len(functions), [], device) for device in (DEVICE, "cpu"))
    for i, (name, result, parameters) in enumerate(functions):
        for row in range(THREADS):
            for word, kind in enumerate(results_of(name, result, parameters), (i * THREADS + row) * 2):
                got, wanted = value_of(kind, own[word]), value_of(kind, cpu[word])
                if not agree(name, kind, got, wanted):
                    yield f"{name}{arguments_of(name, parameters, row)} is {got}, and the CPU's is {wanted}"


def against_libdevice(flag_sets):
    toolkit = os.environ.get("CUDA_HOME") or Path(shutil.which("ptxas") or "/usr/local/cuda/bin/ptxas").parents[1]
    library = output(["llvm-dis", Path(toolkit) / "nvvm/libdevice/libdevice.10.bc", "-o", "-"])
    pointee = {"frexp": "i32", "remquo": "i32", "nan": "i8"}
    functions = []
    for result, name, parameters in re.findall(r"^define .*?(\w+) @__nv_(\w+)\((.*)\)", library, re.MULTILINE):
        kinds = [parameter.split()[0] for parameter in parameters.split(", ")]
        target = pointee.get(name.removesuffix("f"), "float" if "float" in [result, *kinds] else "double")
        functions.append((name, result, [target + "*" if kind == "ptr" else kind for kind in kinds]))
    assert len(functions) > 300
    source = module(functions)
    for flags in flag_sets:
        fast = "--fast-math" in flags
        own = run(source, len(functions), flags.split())
        linked = output(["gridkiln", "compile", "-", "-t", "sm_90", "--emit", "llvm", *flags.split()], source)
        assert not re.search(r"declare .*@__nv_", linked)
        nvidia = run(linked, len(functions), ["-O0"])
        for i, (name, result, parameters) in enumerate(functions):
            for row in range(THREADS):
                arguments = arguments_of(name, parameters, row)
                if re.fullmatch("[jy]nf?", name) and abs(arguments[1]) < 1e-10:  # NVIDIA's recurrence overflows.
                    continue
                if fast and not all(1e-10 < value < 1e10 for value in arguments):
                    continue
                for word, kind in enumerate(results_of(name, result, parameters), (i * THREADS + row) * 2):
                    got, wanted = value_of(kind, own[word]), value_of(kind, nvidia[word])
                    if not agree("fast_" * fast + name, kind, got, wanted):
                        yield f"{flags}: {name}{arguments} is {got}, and NVIDIA's is {wanted}"


REFERENCES = {"python": against_python, "cpu": against_cpu, "libdevice": lambda: against_libdevice(sys.argv[2:])}
sys.exit("\n".join(REFERENCES[sys.argv[1]]()) or None)
