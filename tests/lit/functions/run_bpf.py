"""run_bpf.py CODE ARGUMENT...: interprets raw BPF instructions, as RFC 9669 defines them, and prints the result.

Helper N returns 1000 * N plus its first argument.
"""

import operator
import struct
import sys
from pathlib import Path

MASK = (1 << 64) - 1
ARITHMETIC = {0x0: operator.add, 0x1: operator.sub, 0x2: operator.mul, 0x4: operator.or_, 0x5: operator.and_}
ARITHMETIC[0xA] = operator.xor
UNSIGNED_TESTS = {0x1: operator.eq, 0x2: operator.gt, 0x3: operator.ge, 0x4: operator.and_, 0x5: operator.ne}
UNSIGNED_TESTS |= {0xA: operator.lt, 0xB: operator.le}
SIGNED_TESTS = {0x6: operator.gt, 0x7: operator.ge, 0xC: operator.lt, 0xD: operator.le}


def signed(value, bits):
    value &= (1 << bits) - 1
    return value - (value >> (bits - 1) << bits)


def compute(code, a, b, offset, bits):
    if code in (0x3, 0x9):
        if offset:
            a, b = signed(a, bits), signed(b, bits)
        quotient = abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)
        return quotient if code == 0x3 else a - quotient * b
    if code in (0x6, 0x7, 0xC):
        b %= bits
        return a << b if code == 0x6 else (signed(a, bits) if code == 0xC else a) >> b
    if code == 0x8:
        return -a
    if code == 0xB:
        return signed(b, offset) if offset else b
    return ARITHMETIC[code](a, b)


def run(program, arguments):
    stack = bytearray(512)
    registers = [0, *(a & MASK for a in arguments), *[0] * (9 - len(arguments)), len(stack)]
    counter = 0
    while True:
        opcode, pair, offset, immediate = program[counter]
        counter += 1
        kind, code, target, source = opcode & 7, opcode >> 4, pair & 15, pair >> 4
        bits = 32 if kind in (4, 6) else 64
        mask = (1 << bits) - 1
        a, b = registers[target] & mask, (registers[source] if opcode & 8 else immediate) & mask
        if kind == 0:
            registers[target] = (immediate & 0xFFFFFFFF | program[counter][3] << 32) & MASK
            counter += 1
        elif kind in (1, 2, 3):
            size = (4, 2, 1, 8)[opcode >> 3 & 3]
            address = (registers[source if kind == 1 else target] + offset) & MASK
            assert address + size <= len(stack) and opcode >> 5 in (3, 4)
            if kind == 1:
                value = int.from_bytes(stack[address : address + size], "little", signed=opcode >> 5 == 4)
                registers[target] = value & MASK
            else:
                value = registers[source] if kind == 3 else immediate & MASK
                stack[address : address + size] = value.to_bytes(8, "little")[:size]
        elif kind in (4, 7):
            registers[target] = compute(code, a, b, offset, bits) & mask
        elif code == 0x9:
            return signed(registers[0], 64)
        elif code == 0x8:
            assert source == 0
            registers[0] = 1000 * immediate + registers[1] & MASK
        elif code == 0:
            counter += offset
        elif (
            SIGNED_TESTS[code](signed(a, bits), signed(b, bits)) if code in SIGNED_TESTS else UNSIGNED_TESTS[code](a, b)
        ):
            counter += offset


print(run(list(struct.iter_unpack("<BBhi", Path(sys.argv[1]).read_bytes())), [int(a) for a in sys.argv[2:]]))
