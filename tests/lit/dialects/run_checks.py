"""Runs kernels of every dialect that check their own results, as checks.h says, in 2 blocks of 8 by 12 threads.

usage: run_checks.py FOLDER ROUTE...
A route is a device, or a target whose final IR then runs on the CPU. Clang's output goes to FOLDER.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

INPUTS = Path(__file__).parent / "Inputs"
LAUNCH = ["--grid", "2", "--block", "8,12", "--print", "0", "i32x2"]
THREADS = 2 * 8 * 12
OPENCL = "opencl.cl -x cl -cl-std=CL2.0 -nogpulib"
HIP = "amdgpu.hip -x hip --offload-device-only -nogpulib -nogpuinc"
CLANG_BUILDS = {
    "spir": f"{OPENCL} --target=spir64 -O0",
    "spirv": f"{OPENCL} --target=spirv64 -O2",
    "opencl_for_amd": f"{OPENCL} --target=amdgcn-amd-amdhsa -O1",
    "wave32": f"{HIP} --offload-arch=gfx1100 -DWIDTH=32 -O0",
    "wave64": f"{HIP} --offload-arch=gfx90a -DWIDTH=64 -O2",
}
# Waves of another size are refused there, which refusals.test checks.
UNSUITED = {("sm_90", "wave64"), ("gfx90a", "wave32")}


def output_of(*command: str | Path, source: bytes = b"") -> bytes:
    result = subprocess.run(command, input=source, capture_output=True, check=False, timeout=120, cwd=INPUTS)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))}: {result.stderr.decode()}")
    return result.stdout


def failures(path: Path, route: str) -> Iterator[str]:
    for kernel in json.loads(output_of("gridkiln", "inspect", path, "-t", "cpu", "-O0", "--json"))["kernels"]:
        name = kernel["name"]
        if name == "waves" and (route, path.stem) in UNSUITED:
            continue
        if route in ("cpu", "opencl"):
            report = output_of("gridkiln", "run", path, "-k", name, "-d", route, *LAUNCH)
        else:
            final = output_of("gridkiln", "compile", path, "-k", name, "-t", route, "--emit", "llvm")
            report = output_of("gridkiln", "run", "-", "-d", "cpu", *LAUNCH, source=final)
        line, finished = map(int, report.split())
        if line != 0 or finished != THREADS:
            yield f"{route} {path.name} {name}: line {line} failed, and {finished} of {THREADS} threads finished"
    if route not in ("cpu", "opencl") and (route, path.stem) not in UNSUITED:
        output_of("gridkiln", "compile", path, "-t", route, "--emit", "obj")


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    paths = [INPUTS / "nvvm.cu", *sorted(INPUTS.glob("checks_*.ll"))]
    for name, flags in CLANG_BUILDS.items():
        source, *options = flags.split()
        paths.append(folder / f"{name}.ll")
        output_of("clang", *options, "-S", "-emit-llvm", source, "-o", paths[-1])
    sys.exit("\n".join(found for route in sys.argv[2:] for path in paths for found in failures(path, route)) or None)


main()
