"""Compiles and assembles every instruction and target-independent intrinsic over many types.

A probe is a kernel that takes its operands as parameters, applies one operation and stores the result. Probes are
compiled many to a module; a module that fails is halved until the probes at fault are known.
"""

import argparse
import re
import subprocess
import sys

INTEGERS = ["i1", "i3", "i8", "i16", "i24", "i32", "i48", "i64", "i65", "i128", "i200"]
INTEGER_VECTORS = ["<1 x i32>", "<3 x i1>", "<8 x i1>", "<4 x i4>", "<4 x i8>", "<2 x i16>", "<3 x i24>", "<2 x i128>"]
FLOATS = ["half", "bfloat", "float", "double", "<2 x half>", "<3 x bfloat>", "<2 x float>", "<3 x double>"]
QUADS = ["fp128", "<2 x fp128>"]
AGGREGATES = ["{}", "[0 x i64]", "{i1, i24, {}}", "[2 x <3 x i5>]", "<{i8, i65, half}>", "{ptr, <2 x ptr>, fp128}"]
VECTORS = [t for t in INTEGER_VECTORS + FLOATS + QUADS if t.startswith("<")]
VALUES = INTEGERS + INTEGER_VECTORS + FLOATS + QUADS + AGGREGATES
CONSTRAINTS = ['metadata !"round.dynamic"', 'metadata !"fpexcept.strict"']


def element(kind):
    return kind.split()[-1].rstrip(">")


def like(kind, scalar):
    """`scalar`, or a vector of it with as many lanes as `kind` has."""
    return re.sub(r"\w+(>?)$", rf"{scalar}\1", kind)


def constant(kind, value):
    return f"splat ({element(kind)} {value})" if kind.startswith("<") else value


def call(name, result, *operands, constants=()):
    arguments = [f"{kind} %a{index}" for index, kind in enumerate(operands)]
    return result, f"call {result} @{name}({', '.join([*arguments, *constants])})", operands


def integer_probes():
    for t in INTEGERS + INTEGER_VECTORS:
        for op in ["add", "mul", "sdiv", "urem", "shl", "ashr", "xor"]:
            yield t, f"{op} {t} %a0, %a1", [t, t]
        yield like(t, "i1"), f"icmp slt {t} %a0, %a1", [t, t]
        for name in ["ctpop", "bitreverse"]:
            yield call(f"llvm.{name}", t, t)
        for name in ["abs", "ctlz", "cttz"]:
            yield call(f"llvm.{name}", t, t, constants=["i1 false"])
        for name in ["smax", "umin", "sadd.sat", "usub.sat", "sshl.sat", "ushl.sat", "clmul"]:
            yield call(f"llvm.{name}", t, t, t)
        for name in ["fshl", "fshr"]:
            yield call(f"llvm.{name}", t, t, t, t)
        for name in ["sadd", "usub", "smul", "umul"]:
            yield call(f"llvm.{name}.with.overflow", f"{{{t}, {like(t, 'i1')}}}", t, t)
        for name in ["smul.fix", "umul.fix.sat", "sdiv.fix.sat", "udiv.fix"]:
            yield call(f"llvm.{name}", t, t, t, constants=["i32 0" if element(t) == "i1" else "i32 2"])
        yield call("llvm.scmp", like(t, "i8"), t, t)
        yield like(t, "ptr"), f"inttoptr {t} %a0 to {like(t, 'ptr')}", [t]
        for op in ["mul", "sdiv", "urem"]:
            yield t, f"{op} {t} %a0, {constant(t, 7 if element(t) != 'i1' else 1)}", [t]
        for other in [like(t, scalar) for scalar in ["i8", "i33", "i128"] if int(scalar[1:]) > int(element(t)[1:])]:
            yield other, f"sext {t} %a0 to {other}", [t]
            yield t, f"trunc {other} %a0 to {t}", [other]
        yield like(t, "ptr"), f"getelementptr i24, ptr %a0, {t} %a1", ["ptr", t]
        if int(element(t)[1:]) % 16 == 0:
            yield call("llvm.bswap", t, t)


def float_probes():
    for t in FLOATS + QUADS:
        word = like(t, "i32")
        for op in ["fadd", "fsub", "fmul", "fdiv", "frem"]:
            yield t, f"{op} {t} %a0, %a1", [t, t]
            yield t, f"{op} fast {t} %a0, %a1", [t, t]
            yield call(f"llvm.experimental.constrained.{op}", t, t, t, constants=CONSTRAINTS)
        yield t, f"fneg {t} %a0", [t]
        yield like(t, "i1"), f"fcmp ult {t} %a0, %a1", [t, t]
        for name in [
            "sqrt",
            "fabs",
            "floor",
            "ceil",
            "trunc",
            "round",
            "roundeven",
            "rint",
            "nearbyint",
            "canonicalize",
        ]:
            yield call(f"llvm.{name}", t, t)
        for name in ["minnum", "maximum", "minimumnum", "copysign"]:
            yield call(f"llvm.{name}", t, t, t)
        for name in ["fma", "fmuladd"]:
            yield call(f"llvm.{name}", t, t, t, t)
        for exponent in [word, like(t, "i16"), like(t, "i64")]:
            yield call("llvm.ldexp", t, t, exponent)
            yield call("llvm.frexp", f"{{{t}, {exponent}}}", t)
        yield call("llvm.modf", f"{{{t}, {t}}}", t)
        yield call("llvm.powi", t, t, constants=["i32 -5"])
        yield call("llvm.powi", t, t, "i32")
        yield call("llvm.lround", word, t)
        yield call("llvm.llrint", like(t, "i64"), t)
        for classes in [3, 96, 147, 504]:
            yield call("llvm.is.fpclass", like(t, "i1"), t, constants=[f"i32 {classes}"])
    for t in FLOATS:
        for name in ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"]:
            yield call(f"llvm.{name}", t, t)
        for name in ["exp", "exp2", "exp10", "log", "log2", "log10"]:
            yield call(f"llvm.{name}", t, t)
        for name in ["pow", "atan2"]:
            yield call(f"llvm.{name}", t, t, t)
        for name in ["sincos", "sincospi"]:
            yield call(f"llvm.{name}", f"{{{t}, {t}}}", t)
        for name in ["sin", "tanh", "exp2", "log2", "sqrt"]:
            yield t, f"call fast {t} @llvm.{name}({t} %a0)", [t]


def conversion_probes():
    sizes = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "fp128": 128}
    for t in FLOATS + QUADS:
        for integer in [like(t, scalar) for scalar in ["i1", "i8", "i24", "i64", "i65", "i128", "i200"]]:
            for sign in "su":
                yield t, f"{sign}itofp {integer} %a0 to {t}", [integer]
                yield integer, f"fpto{sign}i {t} %a0 to {integer}", [t]
                yield call(f"llvm.fpto{sign}i.sat", integer, t)
        for wider in [like(t, scalar) for scalar, size in sizes.items() if size > sizes[element(t)]]:
            yield wider, f"fpext {t} %a0 to {wider}", [t]
            yield t, f"fptrunc {wider} %a0 to {t}", [wider]


def vector_probes():
    for t in VECTORS:
        scalar, mask, lanes = element(t), like(t, "i1"), int(t[1:].split()[0])
        yield scalar, f"extractelement {t} %a0, i32 %a1", [t, "i32"]
        yield t, f"insertelement {t} %a0, {scalar} %a1, i64 %a2", [t, scalar, "i64"]
        yield t, f"select {mask} %a0, {t} %a1, {t} %a2", [mask, t, t]
        yield f"<2 x {scalar}>", f"shufflevector {t} %a0, {t} %a1, <2 x i32> <i32 {lanes}, i32 0>", [t, t]
        yield call("llvm.vector.reverse", t, t)
        yield call("llvm.vector.splice.left", t, t, t, constants=["i32 0"])
        yield call("llvm.vector.splice.right", t, t, t, constants=["i32 1"])
        double = f"<{2 * lanes} x {scalar}>"
        yield call("llvm.vector.interleave2", double, t, t)
        yield call("llvm.vector.deinterleave2", f"{{{t}, {t}}}", double)
        yield call("llvm.vector.extract", t, double, constants=[f"i64 {lanes}"])
        yield call("llvm.vector.insert", double, double, t, constants=[f"i64 {lanes}"])
        yield call("llvm.get.active.lane.mask", mask, "i64", "i64")
        yield call("llvm.experimental.cttz.elts", "i32", mask, constants=["i1 false"])
        yield call("llvm.stepvector", like(t, "i24"))
        yield call("llvm.ptrmask", like(t, "ptr"), like(t, "ptr"), like(t, "i64"))
        yield call("llvm.masked.compressstore", "void", t, "ptr", mask)
        yield call("llvm.experimental.vector.compress", t, t, mask, t)
        yield call("llvm.masked.load", t, "ptr", mask, t)
        yield call("llvm.masked.gather", t, like(t, "ptr"), mask, t)
        yield call("llvm.masked.expandload", t, "ptr", mask, t)
        yield call("llvm.masked.store", "void", t, "ptr", mask)
        yield call("llvm.masked.scatter", "void", t, like(t, "ptr"), mask)
        if scalar.startswith("i"):
            whole = f"i{lanes * int(scalar[1:])}"
            yield whole, f"bitcast {t} %a0 to {whole}", [t]
            yield t, f"bitcast {whole} %a0 to {t}", [whole]
            for name in ["add", "mul", "xor", "smax", "umin"]:
                yield call(f"llvm.vector.reduce.{name}", scalar, t)
        else:
            yield call("llvm.vector.reduce.fadd", scalar, scalar, t)
            for name in ["fmax", "fminimum"]:
                yield call(f"llvm.vector.reduce.{name}", scalar, t)


def atomic_probes(wide):
    integer = ["xchg", "add", "sub", "and", "nand", "max", "umin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"]
    floating = ["fadd", "fsub", "fmax", "fminimum"]
    kinds = [(t, integer) for t in ["i8", "i16", "i32", "i64"]] + [("ptr", ["xchg"]), ("<2 x half>", floating)]
    kinds += [(t, [*floating, "xchg"]) for t in ["half", "bfloat", "float", "double"]]
    kinds += [("<2 x float>", floating), ("<2 x bfloat>", floating)]
    if wide:
        kinds += [
            ("i128", integer),
            ("fp128", [*floating, "xchg"]),
            ("<4 x float>", floating),
            ("<8 x half>", floating),
        ]
    scopes = ["", 'syncscope("agent")', 'syncscope("singlethread")', 'syncscope("cluster")']
    for p in ["ptr", "ptr addrspace(1)", "ptr addrspace(3)", "ptr addrspace(5)"]:
        for index, (t, operations) in enumerate(kinds):
            scope = scopes[index % len(scopes)]
            for op in operations:
                yield t, f"atomicrmw {op} {p} %a0, {t} %a1 monotonic", [p, t]
            yield t, f"atomicrmw volatile {operations[0]} {p} %a0, {t} %a1 {scope} seq_cst", [p, t]
            for reading, writing in [("seq_cst", "seq_cst"), ("acquire", "release")]:
                yield t, f"load atomic {t}, {p} %a0 {scope} {reading}, align 16", [p]
                yield "void", f"store atomic {t} %a1, {p} %a0 {scope} {writing}, align 16", [p, t]
            if "xchg" in operations and "fadd" not in operations:
                for orders in ["acq_rel acquire", "monotonic seq_cst", "release monotonic"]:
                    yield f"{{{t}, i1}}", f"cmpxchg weak {p} %a0, {t} %a1, {t} %a2 {scope} {orders}", [p, t, t]
        for t in ["<8 x i1>", "<4 x i8>", "<1 x ptr>", "<2 x i32>"]:
            yield t, f"load atomic volatile {t}, {p} %a0 unordered, align 8", [p]
            yield "void", f"store atomic {t} %a1, {p} %a0 seq_cst, align 8", [p, t]
    for scope in scopes:
        for ordering in ["acquire", "release", "acq_rel", "seq_cst"]:
            yield "void", f"fence {scope} {ordering}", []


def value_probes():
    for t in VALUES:
        yield t, f"load volatile {t}, ptr %a0, align 1", ["ptr"]
        yield t, f"select i1 %a0, {t} %a1, {t} %a2", ["i1", t, t]
        yield t, f"va_arg ptr %a0, {t}", ["ptr"]
        yield call("llvm.experimental.memset.pattern", "void", "ptr", t, "i64", constants=["i1 false"])
        yield t, f"freeze {t} %a0", [t]
        yield t, f"call {t} %a0({t} %a1, i32 7)", ["ptr", t]
        yield t, f"call {t} (i32, ...) %a0(i32 7, {t} %a1)", ["ptr", t]


def kernel(name, probe):
    result, operation, operands = probe
    lines = [f"define ptx_kernel void @{name}(ptr %out{''.join(f', {t} %a{i}' for i, t in enumerate(operands))}) {{"]
    lines += [operation] if result == "void" else [f"%r = {operation}", f"store {result} %r, ptr %out"]
    return "\n".join([*lines, "ret void", "}\n"])


def failures(probes, flags):
    module = "".join(kernel(f"k{index}", probe) for index, probe in enumerate(probes))
    command = ["gridkiln", "compile", "-", "--emit", "obj", *flags]
    try:
        run = subprocess.run(command, input=module.encode(), capture_output=True, check=False, timeout=10 + len(probes))
        if run.returncode == 0 and "spirv64" in flags:
            run = subprocess.run(["spirv-val", "-"], input=run.stdout, capture_output=True, check=False)
        message = (run.stderr.decode(errors="replace").strip() or "no message") if run.returncode else None
    except subprocess.TimeoutExpired:
        message = "timed out"
    if message and len(probes) == 1:
        yield f"{probes[0][1]}\n    {' '.join(message.splitlines()[:2])[:200]}"
    elif message:
        yield from failures(probes[: len(probes) // 2], flags)
        yield from failures(probes[len(probes) // 2 :], flags)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target")
    parser.add_argument("--every", type=int, default=1, help="take one probe in so many")
    parser.add_argument("--only", default="", help="take the probes whose operation matches this")
    options, flags = parser.parse_known_args()  # The others are for gridkiln compile.
    wide_atomics = options.target.startswith("sm_") and int(re.search(r"\d+", options.target)[0]) >= 90
    groups = [
        integer_probes(),
        float_probes(),
        conversion_probes(),
        vector_probes(),
        atomic_probes(wide_atomics),
        value_probes(),
    ]
    probes = [probe for group in groups for probe in group if re.search(options.only, probe[1])][:: options.every]
    failed = False
    for start in range(0, len(probes), 32):
        for failure in failures(probes[start : start + 32], ["-t", options.target, *flags]):
            print(failure, flush=True)
            failed = True
    print(f"{len(probes)} probes")
    sys.exit(failed or not probes)


if __name__ == "__main__":
    main()
