"""Compiles each file of a folder and checks the result against the `; key: value` lines at its top."""

import re
import subprocess
import sys
from pathlib import Path


def compile_to(path, emit, flags):
    return subprocess.run(["gridkiln", "compile", path, "--emit", emit, *flags], capture_output=True, check=False)


def words_after_run(path, flags):
    """Runs the IR that the back end would be given, on the CPU."""
    command = ["gridkiln", "run", "-", "-d", "cpu", "-k", "k", "--print", "0", "i64x16=iota"]
    run = subprocess.run(command, input=compile_to(path, "llvm", flags).stdout, stdout=subprocess.PIPE, check=False)
    return run.stdout.decode().split()


def faults(path, level):
    header = re.findall(r"^; ([a-z-]+): (.*)$", path.read_text(encoding="utf-8"), re.MULTILINE)
    flags = ["-t", dict(header)["target"], level]
    verdict, _, word = dict(header)["expect"].partition(" ")
    assembled = compile_to(path, "obj", flags)
    message = assembled.stderr.decode(errors="replace")
    if verdict == "error":
        located = re.search(rf":\d+(:\d+)?: error: .*{re.escape(word)}", message)
        if assembled.returncode != 1 or not located:
            yield f"no located error with '{word}': {message}"
        return
    if assembled.returncode != 0:
        yield message
        return
    for key, value in header:
        if key == "obj-has" and bytes.fromhex(value) not in assembled.stdout:
            yield f"the object lacks {value}"
        if key == "words" and (words := words_after_run(path, flags)) != value.split():
            yield f"the words are {' '.join(words)}"
        # What the code must lack, scratch memory too, is partly the optimizer's work.
        needs_optimizer = key == "asm-lacks" or "private_segment" in value
        if key in ("asm-has", "asm-lacks", "llvm-lacks") and not (needs_optimizer and level == "-O0"):
            emit, _, wanted = key.partition("-")
            if bool(re.search(value, compile_to(path, emit, flags).stdout.decode())) != (wanted == "has"):
                yield f"{key}: {value}"


def main():
    paths = sorted(Path(sys.argv[1]).glob("*.ll"))
    found = [
        f"{path.name} {level}: {fault}" for path in paths for level in sys.argv[2:] for fault in faults(path, level)
    ]
    sys.exit("\n".join(found) or (None if paths else "no cases"))


main()
