"""Each bad file ends with status 1, a message that names it and the cause, and no output file."""

import random
import subprocess
import sys
from pathlib import Path

inputs, folder = Path(sys.argv[1]), Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
text = (inputs / "corpus" / "zig_saxpy_ptx.ll").read_bytes()
bitcode = subprocess.run(["llvm-as"], input=text, capture_output=True, check=True).stdout
deep = 100_000


def kernel(body):
    return f"define ptx_kernel void @k(ptr %p) {{\n{body}\nret void\n}}\n".encode()


def compile_file(name, contents):
    source, output = folder / name, folder / "out.ptx"
    source.write_bytes(contents)
    output.unlink(missing_ok=True)
    done = subprocess.run(["gridkiln", "compile", source, "-o", output], capture_output=True, timeout=60)
    message = done.stderr.decode(errors="replace")
    assert done.returncode in (0, 1), (name, done.returncode, message)
    assert output.exists() == (done.returncode == 0), name
    assert done.returncode == 0 or name in message, (name, message)
    return done.returncode, message


named_chain = "".join(f"%t{i} = type {{%t{i + 1}}}\n" for i in range(deep)) + f"%t{deep} = type {{i8}}\n"
refused = {
    "empty.ll": (b"", "empty"),
    "comment.ll": (b"; nothing\r\n", "empty"),
    "cut.ll": (kernel("")[:-8], "cut.ll:3:"),
    "cut.bc": (bitcode[: len(bitcode) // 2], "bitcode"),
    "utf16.ll": (text.decode().encode("utf-16"), "UTF-8"),
    "opcode.ll": (kernel("%x = frobnicate i32 1"), "opcode.ll:2:6: error: expected instruction opcode"),
    "dominance.ll": (kernel("%x = add i32 %y, 1\n%y = add i32 %x, 1"), "invalid IR"),
    "no_kernel.ll": (b"define void @helper() { ret void }", "no kernel; name a function"),
    "narrow.ll": (b'target datalayout = "e-p:32:32"\n' + kernel(""), "64-bit"),
    "arrays.ll": (b"@g = global " + b"[1 x " * deep + b"i8" + b"]" * deep + b" zeroinitializer", "nested more than"),
    "metadata.ll": (b"!0 = " + b"!{" * deep + b"}" * deep, "nested more than"),
    "named.ll": (named_chain.encode() + kernel("%s = alloca %t0"), "nested more than"),
    "huge_value.ll": (kernel("%v = load <1000000 x i32>, ptr %p\n%w = add <1000000 x i32> %v, %v"), "elements"),
}
for name, (contents, cause) in refused.items():
    status, message = compile_file(name, contents)
    assert status == 1 and cause in message, (name, status, message)

# Damage may also leave a valid module.
rng = random.Random(1)
for _ in range(40):
    for name, original in (("damaged.ll", text), ("damaged.bc", bitcode)):
        damaged = bytearray(original)
        for _ in range(3):
            damaged[rng.randrange(4, len(damaged))] = rng.randrange(256)
        compile_file(name, bytes(damaged))
