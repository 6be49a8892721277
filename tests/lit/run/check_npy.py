"""check_npy.py KERNELS FOLDER: loads and saves .npy files of every kind, and damaged ones, through `gridkiln run`."""

import itertools
import random
import struct
import subprocess
import sys
from pathlib import Path

kernels, folder = sys.argv[1], Path(sys.argv[2])
source, saved = folder / "in.npy", folder / "out.npy"
CODES = dict(b1="?", i1="b", i2="h", i4="i", i8="q", u1="B", u2="H", u4="I", u8="Q", f2="e", f4="f", f8="d")


def with_header(header, data=b"", version=1):
    length = struct.Struct("<H" if version == 1 else "<I")
    header += " " * (-(8 + length.size + len(header) + 1) % 64) + "\n"
    return b"\x93NUMPY" + bytes([version, 0]) + length.pack(len(header)) + header.encode() + data


def npy(descr, shape, data=b"", fortran=False, version=1):
    return with_header(f"{{'descr': {descr!r}, 'fortran_order': {fortran}, 'shape': {shape}, }}", data, version)


def encode(kind, order, shape, values, fortran=False, version=1):
    indices = sorted(values, key=lambda index: index[::-1] if fortran else index)
    data = struct.pack(order + CODES[kind] * len(values), *(values[index] for index in indices))
    return npy(("|" if kind[1] == "1" else order) + kind, shape, data, fortran, version)


def run(contents):
    source.write_bytes(contents)
    command = ["gridkiln", "run", kernels, "-k", "ignore", source, "i64=0", "--print", "0", "--save", f"0={saved}"]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


generator = random.Random(1)
shapes = itertools.cycle([(2, 3, 4), (5,), (), (3, 0, 2), (4, 1, 3, 2)])
for number, (kind, order) in enumerate(itertools.product(CODES, "<>")):
    shape = next(shapes)
    low, high = {"b": (0, 1), "u": (0, 255)}.get(kind[0], (-128, 127))
    values = {index: generator.randint(low, high) for index in itertools.product(*map(range, shape))}
    result = run(encode(kind, order, shape, values, fortran=number % 4 in (0, 3), version=1 + number % 3))
    assert [float(line) for line in result.stdout.split()] == list(values.values()), (kind, order, shape, result)
    assert saved.read_bytes() == encode(kind, "<", shape, values), (kind, order, shape)

good = npy("<f4", (2,), bytes(8))
for contents, cause in [
    (b"", "not a .npy file"),
    (b"PK\x03\x04", ".npz archive"),
    (good[:9], "truncated in its header"),
    (good[:40], "truncated in its header"),
    (good[:-1], "needs 8 bytes of data, and it has 7"),
    (npy("<f4", (2,), bytes(8), version=4), "version 4"),
    (npy("<c8", (1,), bytes(8)), "element type '<c8'"),
    (npy("|O", (1,)), "element type '|O'"),
    (npy([("x", "<f4")], (1,), bytes(4)), "structured arrays"),
    (npy("<f4", (2**40, 2**40)), "shape is too large"),
    (npy("<f4", (-1,)), "expected a size"),
    (npy("<f4", (1,) * 65, bytes(4)), "more than 64 dimensions"),
    (with_header("{'descr': '<f4'}"), "lacks"),
    (with_header("{'descr': '<f4"), "malformed"),
]:
    result = run(contents)
    assert result.returncode == 1 and f"{source}: error" in result.stderr and cause in result.stderr, (cause, result)
