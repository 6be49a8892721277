"""A file gives the same code wherever it lies and however it was saved."""

import subprocess
import sys
from pathlib import Path

inputs, folder = Path(sys.argv[1]), Path(sys.argv[2]) / "my kérnels"
folder.mkdir(parents=True, exist_ok=True)


def code(source, *flags):
    return subprocess.run(
        ["gridkiln", "compile", source, "-t", "sm_90", *flags], capture_output=True, check=True
    ).stdout


for front_end in ("julia", "numba", "rust", "zig"):
    original = inputs / "corpus" / f"{front_end}_block_sum_ptx.ll"
    copy = folder / original.name
    copy.write_bytes(b"\xef\xbb\xbf" + original.read_bytes().replace(b"\n", b"\r\n"))
    for flags in ([], ["--emit", "llvm"], ["--line-info"], ["-g", "-O0"]):
        assert code(original, *flags) == code(copy, *flags), (front_end, flags)
    bitcode = folder / "kernel.bc"
    subprocess.run(["llvm-as", original, "-o", bitcode], check=True)
    assert b".entry" in code(bitcode), front_end
