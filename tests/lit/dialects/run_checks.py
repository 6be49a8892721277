"""Runs every kernel of a file, which checks its own results as checks.h says, in 2 blocks of 8 by 12 threads.

usage: run_checks.py FILE ROUTE... [-- FLAGS...]
A route is a device, or a target whose final IR then runs on the CPU.
"""

import json
import subprocess
import sys
from collections.abc import Iterator

LAUNCH = ["--grid", "2", "--block", "8,12", "--print", "0", "i32x2"]
THREADS = 2 * 8 * 12


def gridkiln(*arguments: str, source: bytes = b"") -> bytes:
    result = subprocess.run(["gridkiln", *arguments], input=source, capture_output=True, check=False, timeout=120)
    if result.returncode != 0:
        sys.exit(f"{' '.join(arguments)}: {result.stderr.decode()}")
    return result.stdout


def failures(path: str, route: str, flags: list[str]) -> Iterator[str]:
    is_device = route in ("cpu", "opencl")
    source = b"" if is_device else gridkiln("compile", path, "-t", route, "--emit", "llvm", *flags)
    run = ["run", path, "-d", route, *flags] if is_device else ["run", "-", "-d", "cpu"]
    for kernel in json.loads(gridkiln("inspect", path, "-t", "cpu", "--json", *flags))["kernels"]:
        line, finished = map(int, gridkiln(*run, "-k", kernel["name"], *LAUNCH, source=source).split())
        if line != 0 or finished != THREADS:
            yield f"{route} {kernel['name']}: line {line} failed, and {finished} of {THREADS} threads finished"


def main() -> None:
    path, *rest = sys.argv[1:]
    routes, flags = (rest[: rest.index("--")], rest[rest.index("--") + 1 :]) if "--" in rest else (rest, [])
    sys.exit("\n".join(failure for route in routes for failure in failures(path, route, flags)) or None)


main()
