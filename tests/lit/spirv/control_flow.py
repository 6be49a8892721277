"""Runs seeded random nests of branches, loops, barriers and exits on an OpenCL device and on the CPU device.

usage: control_flow.py SCRATCH FIRST_SEED END_SEED [compile options]
A driver for a CPU reshapes such code around its barriers, and gets some shapes wrong.
"""

import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

BLOCKS = {"1": 1, "1,3": 3, "64": 64}
ROW = 16
PROLOGUE = f"""
  __shared__ unsigned shared[64];
  const unsigned t = threadIdx.y * blockDim.x + threadIdx.x, size = blockDim.x * blockDim.y;
  unsigned *row = out + {ROW} * t, h = shared[t] = t;
"""


def statements(rng: random.Random, depth: int, together: bool, features: set[str]) -> str:
    """`together` says that all threads that are left come here, so that they may meet."""
    lines = []
    for _ in range(rng.randint(1, 3)):
        kinds = ["mix", "copy"] + ["if", "if", "for"] * (depth > 0) + ["exit"] * ("exit" in features)
        kinds += [kind for kind in ("meet", "meet", "vote") if together and kind in features]
        kind, shared_by_all, number = rng.choice(kinds), rng.random() < 0.7, rng.randrange(1, 99)
        value = f"(n >> {rng.randrange(12)})" if shared_by_all else "(h >> 2)"
        if kind in ("if", "for"):
            one, other = (statements(rng, depth - 1, together and shared_by_all, features) for _ in range(2))
            loop = f"for (unsigned i = {value} & 3; i-- > 0;) {{ {one} }}"
            lines.append(loop if kind == "for" else f"if ({value} & 1) {{ {one} }} else {{ {other * (number % 2)} }}")
        else:
            lines.append(
                {
                    "mix": f"row[0] = h = row[0] * 3 + h + {number};",
                    "copy": f"for (unsigned i = 0; i < ({value} & 7); ++i) row[i + 4] += row[i] + 1;",
                    "exit": f"if ((h + {number}) % 7 == 0) return;",
                    "meet": "__syncthreads(); h += shared[(t + 1) % size]; __syncthreads(); shared[t] = h;",
                    "vote": "h += __ballot_sync(0xffffffff, h & 4);",
                }[kind]
            )
    return "\n".join(lines)


def kernel(seed: int) -> str:
    rng = random.Random(seed)
    features = [set(), {"meet"}, {"meet", "vote"}, {"meet", "exit"}, {"meet", "vote", "exit"}][seed % 5]
    body = statements(rng, 3, True, features) + statements(rng, 2, True, features)
    return f'extern "C" __global__ void k{seed}(unsigned *out, unsigned n) {{{PROLOGUE}{body}\nrow[15] += h + 1; }}\n'


def differences(scratch: str, seeds: range, flags: list[str]) -> Iterator[str]:
    Path(f"{scratch}.cu").write_text("".join(map(kernel, seeds)))
    targets = ["-t", "spirv64", "-t", "cpu_v1"]
    subprocess.run(["gridkiln", "bundle", f"{scratch}.cu", *targets, *flags, "-o", f"{scratch}.gkb"], check=True)
    for seed in seeds:
        for block, threads in BLOCKS.items():
            for n in random.Random(seed).sample(range(1 << 15), 2):
                command = ["gridkiln", "run", f"{scratch}.gkb", "-k", f"k{seed}", "--block", block, "--print", "0"]
                command += [f"u32x{ROW * threads}", f"u32={n}", "-d"]
                got, wanted = (
                    subprocess.run([*command, device], capture_output=True, text=True, check=False, timeout=120)
                    for device in ("opencl", "cpu")
                )
                if got.stdout != wanted.stdout or not got.stdout:
                    yield f"k{seed} differs in a block of {block} with n = {n} {got.stderr}{wanted.stderr}"


sys.exit("\n".join(differences(sys.argv[1], range(int(sys.argv[2]), int(sys.argv[3])), sys.argv[4:])) or None)
