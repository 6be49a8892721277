"""Compiles and assembles llvm-stress's function for each seed in a range; every other one with odd types.

usage: stress.py FIRST END [ptx | gcn | spirv]
"""

import random
import re
import subprocess
import sys

OPTIONS = {
    "ptx": ["-t sm_75 -O0", "-t sm_90 -O2", "-t sm_100 -O0 --fast-math", "-t sm_80 -O1 -g", "-t sm_120 -O3"],
    "gcn": ["-t gfx1100 -O0", "-t gfx90a -O2", "-t gfx942 -O0 --fast-math", "-t gfx1030 -O1 -g", "-t gfx1200 -O3"],
    "spirv": ["-t spirv64 -O0", "-t spirv64 -O2", "-t spirv64 -O3 --fast-math --line-info"],
}[sys.argv[3] if len(sys.argv) > 3 else "ptx"]


def with_odd_types(text, rng):
    """Keeps the order of the widths, so that extensions and truncations stay valid; bit casts and literals do not."""
    choices = {"i8": ["i3", "i8"], "i16": ["i9", "i24"], "i64": ["i48", "i65", "i128"]}
    choices |= {"float": ["half", "bfloat"], "double": ["fp128"]}
    types = {name: rng.choice(others) for name, others in choices.items()}
    text = re.sub(r"bitcast .* to (.*)", r"freeze \1 zeroinitializer", text)
    text = re.sub(r"0x[0-9A-F]+|-?\d\.\d+e[+-]\d+", "zeroinitializer", text)
    return re.sub(rf"\b({'|'.join(types)})\b", lambda match: types[match[0]], text)


def failure(seed):
    text = subprocess.run(
        ["llvm-stress", f"-seed={seed}", "-size=150"], capture_output=True, text=True, check=True
    ).stdout
    text = text.replace("define void", "define ptx_kernel void")
    if seed % 2:
        text = with_odd_types(text, random.Random(seed))
    command = ["gridkiln", "compile", "-", "--emit", "obj", *OPTIONS[seed % len(OPTIONS)].split()]
    run = subprocess.run(command, input=text.encode(), capture_output=True, check=False, timeout=60)
    if run.returncode == 0 and "spirv64" in command:
        run = subprocess.run(["spirv-val", "-"], input=run.stdout, capture_output=True, check=False)
    return f"seed {seed}: {run.stderr.decode(errors='replace')}\n" if run.returncode else ""


sys.exit("".join(map(failure, range(int(sys.argv[1]), int(sys.argv[2])))) or None)
