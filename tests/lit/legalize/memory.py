"""Runs the legalized IR of memcpy, memmove and memset on the CPU device, each on its own part of one buffer."""

import itertools
import os
import subprocess
import sys

# Another device runs the code of its own target.
DEVICE = os.environ.get("GRIDKILN_TEST_DEVICE", "cpu")
PART = 512
SOURCE = 64
# The length is a constant, or is added to the kernel's parameter, which is zero.
CASES = list(itertools.product(["memcpy", "up", "down", "memset"], [1, 4, 16], [0, 3, 128, 150], [False, True]))


def main():
    want = bytearray((index + 1) % 256 for index in range(PART * len(CASES)))
    lines = ["define ptx_kernel void @k(ptr addrspace(1) %buffer, i32 %zero) {"]
    for index, (kind, alignment, length, variable) in enumerate(CASES):
        source = PART * index + SOURCE
        target = source + {"up": alignment, "down": -alignment}.get(kind, 192 + alignment)
        want[target : target + length] = b"\xa5" * length if kind == "memset" else want[source : source + length]
        lines.append(f"%from{index} = getelementptr i8, ptr addrspace(1) %buffer, i64 {source}")
        lines.append(f"%at{index} = getelementptr i8, ptr addrspace(1) %buffer, i64 {target}")
        lines.append(f"%to{index} = addrspacecast ptr addrspace(1) %at{index} to ptr")
        lines.append(f"%length{index} = add i32 %zero, {length}")
        name = kind if kind.startswith("mem") else "memmove"
        value = "i8 -91" if kind == "memset" else f"ptr addrspace(1) align {alignment} %from{index}"
        size = f"%length{index}" if variable else length
        lines.append(f"call void @llvm.{name}(ptr align {alignment} %to{index}, {value}, i32 {size}, i1 false)")

    def gridkiln(text, *arguments):
        return subprocess.run(
            ["gridkiln", *arguments], input=text, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    source, flags = "\n".join([*lines, "ret void", "}"]), sys.argv[1:]
    if DEVICE == "cpu":
        source, flags = gridkiln(source, "compile", "-", "--emit", "llvm", *flags), []
    printed = gridkiln(source, "run", "-", "-d", DEVICE, *flags, "--print", "0", f"u8x{len(want)}=iota", "i32=0")
    got = bytes(map(int, printed.split()))
    parts = [slice(PART * index, PART * (index + 1)) for index in range(len(CASES))]
    sys.exit("\n".join(str(case) for case, part in zip(CASES, parts, strict=True) if got[part] != want[part]) or None)


main()
