"""Runs each file of a folder on the CPU and checks it against the `; key: value` lines at its top.

usage: check_values.py FOLDER (as-written | through-ptx | through-TARGET) FLAGS...
Each of FLAGS is one set of compile options. `through-` runs what a target's pipeline makes of the file with them.
"""

import math
import os
import re
import subprocess
import sys
from pathlib import Path

DEVICE = os.environ.get("GRIDKILN_TEST_DEVICE", "cpu")


def gridkiln(*arguments, source):
    return subprocess.run(["gridkiln", *arguments], input=source, capture_output=True, check=False, timeout=60)


def faults(path, route, flags):
    source = path.read_bytes()
    header = dict(re.findall(r"^; ([a-z-]+): (.*)$", source.decode(), re.MULTILINE))
    if "words" in header:
        arguments = ["-k", "k", "i64x16=iota", "--print", "0"]
        wanted, tolerance = [int(word) for word in header["words"].split()], 0
    elif "want" in header:
        arguments = header["args"].split()
        wanted, tolerance = eval(header["want"], vars(math).copy()), 1e-5
    else:
        # One that has no header is only ever compiled.
        assert header.get("expect", "error").startswith("error"), f"{path} names no result"
        return

    if route != "as-written":
        target = route.removeprefix("through-")
        if target == "ptx":
            target = header["target"] if header["target"].startswith("sm_") else "sm_90"
        compiled = gridkiln("compile", "-", "-t", target, "--emit", "llvm", *flags, source=source)
        if compiled.returncode != 0:
            yield compiled.stderr.decode()
            return
        # The CPU's own optimizer would hide what that pipeline left.
        source, flags = compiled.stdout, ["-O0"] if "-O2" not in flags else []

    result = gridkiln("run", "-", "-d", DEVICE, *flags, *arguments, source=source)
    values = [(float if tolerance else int)(line) for line in result.stdout.split()]
    pairs = zip(values, wanted, strict=True)
    agrees = len(values) == len(wanted) and all(abs(a - b) <= tolerance * abs(b) for a, b in pairs)
    if result.returncode != 0 or not agrees:
        yield f"status {result.returncode}, {values[:16]} for {wanted[:16]} {result.stderr.decode()}"
    # SPIR-V has no trap.
    if "faults-with" in header and route != "through-spirv64":
        result = gridkiln("run", "-", "-d", DEVICE, *flags, *header["faults-with"].split(), source=source)
        if result.returncode != 3:
            yield f"status {result.returncode} where it must fault {result.stderr.decode()}"


def main():
    folder, route, *flag_sets = sys.argv[1:]
    paths = sorted(Path(folder).glob("*.ll"))
    found = [
        f"{path.name} {flags}: {fault}"
        for path in paths
        for flags in flag_sets
        for fault in faults(path, route, flags.split())
    ]
    sys.exit("\n".join(found) or (None if paths else "no files"))


main()
