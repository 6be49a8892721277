"""Runs the legalized IR of many operations on the CPU device, and compares each result with exact arithmetic."""

import math
import os
import random
import re
import struct
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

# Another device runs the code of its own target.
DEVICE = os.environ.get("GRIDKILN_TEST_DEVICE", "cpu")
TRIALS = 48
SLOT = 32  # Bytes for one operand or result.
FORMATS = {"half": (10, 5), "bfloat": (7, 8), "float": (23, 8), "double": (52, 11), "fp128": (112, 15)}


def width(kind):
    if kind.startswith("<"):
        lanes, _, scalar = kind.strip("<>").split()
        return int(lanes) * width(scalar)
    return sum(FORMATS[kind]) + 1 if kind in FORMATS else int(kind[1:])


def decode(kind, bits):
    """A float as a Fraction (or an infinite or NaN float); anything else as an unsigned integer."""
    bits %= 1 << width(kind)
    if kind not in FORMATS:
        return bits
    fraction_bits, exponent_bits = FORMATS[kind]
    sign = -1 if bits >> (width(kind) - 1) else 1
    field, fraction = divmod(bits % (1 << (width(kind) - 1)), 1 << fraction_bits)
    if field == (1 << exponent_bits) - 1:
        return math.nan if fraction else sign * math.inf
    exponent = max(field, 1) - (1 << (exponent_bits - 1)) + 1 - fraction_bits
    return sign * (fraction + (bool(field) << fraction_bits)) * Fraction(2) ** exponent


def nearest(kind, value):
    """The value that the type holds for an exact one."""
    if kind not in FORMATS:
        return value % (1 << width(kind))
    fraction_bits, exponent_bits = FORMATS[kind]
    bias, size = (1 << (exponent_bits - 1)) - 1, abs(Fraction(value))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    unit = Fraction(2) ** (max(exponent - (size < Fraction(2) ** exponent), 1 - bias) - fraction_bits)
    rounded = round(size / unit) * unit
    return (-1 if value < 0 else 1) * (rounded if rounded < 2 ** (bias + 1) else math.inf)


def operand(kind, rng):
    """Finite, and rich in the runs of equal bits that make ties."""
    size = width(kind)
    run = ((1 << rng.randint(0, size)) - 1) << rng.randrange(size)
    bits = rng.choice([rng.getrandbits(size), rng.getrandbits(size) >> rng.randrange(size), run, run + 1, ~run])
    if kind not in FORMATS:
        return bits % (1 << size)
    fraction_bits, exponent_bits = FORMATS[kind]
    bias = (1 << (exponent_bits - 1)) - 1
    field = min(max(bias + rng.choice([rng.randint(-3, 9), rng.randint(-20, 210)]), 0), 2 * bias)
    return rng.getrandbits(1) << (size - 1) | field << fraction_bits | bits % (1 << fraction_bits)


def signed(value, size):
    return value - (value >> (size - 1) << size)


def clamp(value, size, is_signed):
    low = -(1 << (size - 1)) if is_signed else 0
    return min(max(value, low), low + (1 << size) - 1)


def call(name, result, *operands, extra=""):
    return result, f"call {result} @{name}({', '.join(f'{t} %a{i}' for i, t in enumerate(operands))}{extra})", operands


def away(x):
    return int(x + Fraction(1 if x > 0 else -1, 2))


def compress(vector, mask, others):
    kept = bytes(byte for lane, byte in enumerate(vector.to_bytes(4, "little")) if mask >> lane & 1)
    return int.from_bytes(kept + others.to_bytes(4, "little")[len(kept) :], "little")


def conversion_checks(t, n):
    i = f"i{n}"
    yield t, f"uitofp {i} %a0 to {t}", [i], lambda a: a
    yield t, f"sitofp {i} %a0 to {t}", [i], lambda a: signed(a, n)
    yield i, f"fptosi {t} %a0 to {i}", [t], lambda x: int(x) if int(x) == clamp(int(x), n, True) else None
    yield *call("llvm.fptosi.sat", i, t), lambda x: clamp(int(x), n, True)
    yield *call("llvm.fptoui.sat", i, t), lambda x: clamp(int(x), n, False)


def integer_checks(n):
    i = f"i{n}"
    yield *call("llvm.fshl", i, i, i, i), lambda a, b, c: (a << n | b) << c % n >> n
    yield *call("llvm.fshr", i, i, i, i), lambda a, b, c: (a << n | b) >> c % n
    yield *call("llvm.umul.fix.sat", i, i, i, extra=", i32 5"), lambda a, b: clamp(a * b >> 5, n, False)
    yield *call("llvm.smul.fix", i, i, i, extra=", i32 5"), lambda a, b: signed(a, n) * signed(b, n) >> 5
    divide = f"call {i} @llvm.sdiv.fix.sat({i} %a0, {i} -77, i32 5)"
    yield i, divide, [i], lambda a: clamp((signed(a, n) << 5) // -77, n, True)
    yield i, f"call {i} @pass_{i}({{}} poison, {i} %a0)", [i], lambda a: a


def float_checks(t):
    yield t, f"frem {t} %a0, %a1", [t, t], lambda x, y: x - int(x / y) * y if y else None
    yield *call("llvm.llround", "i64", t), lambda x: away(x) if abs(x) < 2**62 else None
    yield *call("llvm.lrint", "i32", t), lambda x: round(x) if abs(x) < 2**30 else None
    yield *call("llvm.ldexp", t, t, "i8"), lambda x, n: x * Fraction(2) ** signed(n, 8)
    yield t, f"call {{{t}, {t}}} @llvm.modf({t} %a0) %s = extractvalue {{{t}, {t}}} %r, 0", [t], lambda x: x - int(x)


def quad_checks():
    q = "fp128"
    yield q, "fsub fp128 %a0, %a1", [q, q], lambda x, y: x - y
    yield q, "fdiv fp128 %a0, %a1", [q, q], lambda x, y: x / y if y else None
    yield *call("llvm.fma", q, q, q, q), lambda x, y, z: x * y + z
    yield q, "fadd fp128 %a0, %a1", [q, q], lambda x, y: x + y
    yield q, "fmul fp128 %a0, %a1", [q, q], lambda x, y: x * y
    yield *call("llvm.powi", q, q, "i2"), lambda x, n: x ** signed(n, 2) if n != 2 and x else None
    yield *call("__lttf2", "i32", q, q), lambda x, y: (x > y) - (x < y)
    yield *call("llvm.floor", q, q), math.floor
    yield *call("llvm.minnum", q, q, q), min
    yield *call("llvm.maximum", q, q, q), max
    yield *call("llvm.copysign", q, q, q), lambda x, y: abs(x) * y / abs(y) if y else None
    yield "i1", "fcmp ule fp128 %a0, %a1", [q, q], lambda x, y: int(x <= y)
    for t in ["half", "bfloat", "float", "double"]:
        yield t, f"fptrunc fp128 %a0 to {t}", [q], lambda x: x
        yield q, f"fpext {t} %a0 to fp128", [t], lambda x: x


def other_checks():
    v = "<5 x i3>"
    yield *call("llvm.vector.reduce.add", "i3", v), lambda a: sum(a >> 3 * lane for lane in range(5))
    yield "i3", f"extractelement {v} %a0, i2 %a1", [v, "i2"], lambda a, i: a >> 3 * i
    yield v, f"insertelement {v} %a0, i3 %a1, i2 %a2", [v, "i3", "i2"], lambda a, b, i: a & ~(7 << 3 * i) | b << 3 * i
    yield "<3 x i5>", f"bitcast {v} %a0 to <3 x i5>", [v], lambda a: a
    yield *call("__multi3", "i128", "i128", "i128"), lambda a, b: a * b
    yield *call("__floatuntidf", "double", "i128"), lambda a: a
    yield *call("abs", "i32", "i32"), lambda a: abs(signed(a, 32))
    yield *call("__clzti2", "i32", "i128"), lambda a: 128 - a.bit_length()
    yield *call("__paritydi2", "i32", "i64"), lambda a: a.bit_count() % 2
    yield *call("__negti2", "i128", "i128"), lambda a: -a
    yield *call("ffsll", "i32", "i64"), lambda a: (a & -a).bit_length()
    yield *call("finitef", "i32", "float"), lambda x: 1
    yield *call("llvm.experimental.vector.compress", "<4 x i8>", "<4 x i8>", "<4 x i1>", "<4 x i8>"), compress
    yield *call("fmaxf", "float", "float", "float"), max
    yield *call("fdim", "double", "double", "double"), lambda x, y: max(x - y, 0)


def all_checks():
    for t in FORMATS:
        for n in [1, 64, 65, 200]:
            yield from conversion_checks(t, n)
        yield from float_checks(t)
    for n in [24, 65]:
        yield from integer_checks(n)
    yield from quad_checks()
    yield from other_checks()


def module(checks):
    """Block b of the kernel does trial b of every check. A record is a result and three operands."""
    lines = []
    for i in ["i24", "i65"]:
        lines += [f"define {i} @pass_{i}({{}} %unit, {i} %x) noinline {{", f"%y = freeze {i} %x", f"ret {i} %y", "}"]
    for number, (result, operation, operands, _) in enumerate(checks):
        if library := re.match(r"call \S+ @(?!llvm|pass)(\w+)", operation):
            lines.append(f"declare {result} @{library[1]}({', '.join(operands)})")
        lines.append(f"define void @check{number}(ptr %record) noinline {{")
        for i, t in enumerate(operands):
            lines += [
                f"%at{i} = getelementptr i8, ptr %record, i64 {SLOT * (i + 1)}",
                f"%a{i} = load {t}, ptr %at{i}, align 8",
            ]
        last = "%s" if "%s =" in operation else "%r"
        lines += [f"%r = {operation}", f"store {result} {last}, ptr %record, align 8", "ret void", "}"]
    lines += ["define ptx_kernel void @k(ptr %records) {", "%trial = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()"]
    for number in range(len(checks)):
        lines.append(
            f"%r{number} = getelementptr [{TRIALS} x [{4 * SLOT} x i8]], ptr %records, i32 {number}, i32 %trial"
        )
        lines.append(f"call void @check{number}(ptr %r{number})")
    return "\n".join([*lines, "ret void", "}"])


def main():
    scratch, flags = sys.argv[1], sys.argv[2:]
    checks, rng = list(all_checks()), random.Random(7)
    trials = [(check, [operand(t, rng) for t in check[2]]) for check in checks for _ in range(TRIALS)]
    data = b"".join(bits.to_bytes(SLOT, "little") for _, inputs in trials for bits in [0, *inputs, 0, 0, 0][:4])
    header = f"{{'descr': '<u8', 'fortran_order': False, 'shape': ({len(data) // 8},)}}".ljust(117) + "\n"
    Path(f"{scratch}.npy").write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data)
    Path(f"{scratch}.ll").write_text(module(checks))
    source = f"{scratch}.ll"
    if DEVICE == "cpu":
        subprocess.run(
            ["gridkiln", "compile", source, "--emit", "llvm", "-o", f"{scratch}.final.ll", *flags], check=True
        )
        source, flags = f"{scratch}.final.ll", []
    run = ["gridkiln", "run", source, "-d", DEVICE, *flags, "--grid", str(TRIALS), "--print", "0", f"{scratch}.npy"]
    words = subprocess.run(run, check=True, stdout=subprocess.PIPE).stdout.split()
    output = b"".join(int(word).to_bytes(8, "little") for word in words)

    wrong = {}
    for index, ((result, operation, operands, reference), inputs) in enumerate(trials):
        exact = reference(*map(decode, operands, inputs))
        got = int.from_bytes(output[4 * SLOT * index : (4 * index + 1) * SLOT], "little")
        if exact is not None and decode(result, got) != nearest(result, exact):
            wrong[operation] = f"{operation} of {[hex(bits) for bits in inputs]} gave {got:#x}"
    sys.exit("\n".join(wrong.values()) or None)


if __name__ == "__main__":
    main()
