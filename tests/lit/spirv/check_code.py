"""Compiles each file for spirv64: the binary must pass spirv-val, and the text must assemble to the same words.

usage: check_code.py FLAGS FILE_OR_FOLDER...
A file whose header says `expect: error WORD` must instead be refused at a line.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HEADER_BYTES = 20


def run(*command: str | Path, source: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, input=source, capture_output=True, check=False)


def faults(path: Path, flags: list[str]) -> Iterator[str]:
    binary = run("gridkiln", "compile", path, "-t", "spirv64", "--emit", "obj", *flags)
    message = binary.stderr.decode(errors="replace")
    if refusal := re.search(r"^; expect: error (.*)$", path.read_text(encoding="utf-8"), re.MULTILINE):
        if binary.returncode != 1 or not re.search(rf":\d+: error: .*{re.escape(refusal[1])}", message):
            yield f"no located error with '{refusal[1]}': {message}"
        return
    if binary.returncode != 0:
        yield message
        return
    if (validation := run("spirv-val", "--target-env", "spv1.0", "-", source=binary.stdout)).returncode != 0:
        yield (validation.stdout + validation.stderr).decode()
    text = run("gridkiln", "compile", path, "-t", "spirv64", *flags).stdout
    assembled = run("spirv-as", "--target-env", "spv1.0", "--preserve-numeric-ids", "-o", "-", "-", source=text)
    if assembled.stdout[HEADER_BYTES:] != binary.stdout[HEADER_BYTES:]:
        yield f"the text and the binary differ {assembled.stderr.decode()}"


def main() -> None:
    places = [Path(argument) for argument in sys.argv[2:]]
    paths = [path for place in places for path in (sorted(place.iterdir()) if place.is_dir() else [place])]
    paths = [path for path in paths if path.suffix in (".ll", ".cu")]
    found = [f"{path.name}: {fault}" for path in paths for fault in faults(path, sys.argv[1].split())]
    sys.exit("\n".join(found) or (None if paths else "no files"))


main()
