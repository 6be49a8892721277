"""Assembles a kernel for each NVIDIA target. A toolkit lacks some, and must then be the one to say so."""

import subprocess
import sys

listed = subprocess.run(["gridkiln", "targets"], capture_output=True, text=True, check=True).stdout.split()
assembled = set()
for target in (name for name in listed if name.startswith("sm_")):
    done = subprocess.run(["gridkiln", "compile", sys.argv[1], "-t", target, "--emit", "obj"], capture_output=True)
    if done.returncode == 0:
        assert done.stdout.startswith(b"\x7fELF"), target
        assembled.add(target)
    else:
        assert done.returncode == 1 and b"'gpu-name'" in done.stderr, (target, done.stderr)
assert assembled >= {"sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_90a"}, assembled
