"""Prints device/cpu_math/polynomials.h; pass it through clang-format.

Each polynomial is a weighted least-squares fit at Chebyshev points, of the lowest degree that meets its error bound.
The coefficients are rounded one at a time, and the later ones are fitted again to make up for it.
"""

import math
import struct
from collections.abc import Callable
from decimal import Decimal, getcontext

getcontext().prec = 160
Real = Callable[[Decimal], Decimal]
ONE = Decimal(1)
LN2 = Decimal(2).ln()
POINTS = 120


def series(first: Decimal, ratio: Callable[[int], Decimal]) -> Decimal:
    """The sum of terms, each of which is `ratio(n)` times the one before, from n = 1."""
    total, term, n = first, first, 1
    while abs(term) > abs(total) * Decimal("1e-150"):
        term *= ratio(n)
        total += term
        n += 1
    return total


def atan(x: Decimal) -> Decimal:
    return series(x / (1 + x * x), lambda n: 2 * n * x * x / ((2 * n + 1) * (1 + x * x)))


PI = 4 * atan(ONE)


def sin(x: Decimal) -> Decimal:
    return series(x, lambda n: -x * x / (2 * n * (2 * n + 1)))


def asin(x: Decimal) -> Decimal:
    return atan(x / (1 - x * x).sqrt())


def erf(x: Decimal) -> Decimal:
    return series(2 * x * (-x * x).exp() / PI.sqrt(), lambda n: 2 * x * x / (2 * n + 1))


def odd_tail(function: Real) -> tuple[Real, Real]:
    """P, where f(x) = x + x^3 P(x^2), and the share of f(x) that a unit of it is."""
    return (lambda s: (function(s.sqrt()) / s.sqrt() - 1) / s, lambda s: s * s.sqrt() / function(s.sqrt()))


def twice_atanh(s: Decimal) -> Decimal:
    return ((1 + s.sqrt()) / (1 - s.sqrt())).ln() / s.sqrt()


def scaled_erfc(t: Decimal) -> Decimal:
    x = 2 / t - 2
    return (x * x).exp() * (1 - erf(x)) / t


EXP2 = (lambda r: ((r * LN2).exp() - 1) / r, lambda r: r / (r * LN2).exp())
LOW, HIGH = math.sqrt(0.5) - 1, math.sqrt(2) - 1
# The name, what it is, the range, the function and its weight, and for each type the bits that must be right.
FITS: list[tuple[str, str, float, float, tuple[Real, Real], dict[str, float]]] = [
    (
        "expTail",
        "(e^x - 1 - x) / x^2",
        -0.347,
        0.347,
        (lambda r: (r.exp() - 1 - r) / (r * r), lambda r: r),
        {"float": 27, "double": 56},
    ),
    ("exp2Slope", "(2^x - 1) / x", -0.5, 0.5, EXP2, {"float": 27, "double": 56}),
    ("roughExp2Slope", "(2^x - 1) / x, for a result in single precision", -0.5, 0.5, EXP2, {"double": 33}),
    (
        "logTail",
        "(ln(1 + x) - x) / x^2",
        LOW,
        HIGH,
        (lambda f: ((1 + f).ln() - f) / (f * f), lambda f: f),
        {"float": 26.5},
    ),
    (
        "roughLog2Slope",
        "log2(1 + x) / x, for a result in single precision",
        LOW,
        HIGH,
        (lambda f: (1 + f).ln() / LN2 / f, lambda _: ONE),
        {"double": 35},
    ),
    (
        "atanhTail",
        "(2 atanh s - 2 s - 2 s^3 / 3) / s^5 at x = s^2",
        0,
        0.02945,
        (lambda s: (twice_atanh(s) - 2 - 2 * s / 3) / (s * s), lambda s: s * s / 2),
        {"double": 65},
    ),
    ("sinTail", "(sin r - r) / r^3 at x = r^2", 0, 0.618, odd_tail(sin), {"float": 27, "double": 57}),
    (
        "cosTail",
        "(cos r - 1 + r^2 / 2) / r^4 at x = r^2",
        0,
        0.618,
        (lambda s: (sin(PI / 2 - s.sqrt()) - 1 + s / 2) / (s * s), lambda s: s * s),
        {"float": 27, "double": 57},
    ),
    ("atanTail", "(atan r - r) / r^3 at x = r^2", 0, 1, odd_tail(atan), {"float": 26.5, "double": 56}),
    ("asinTail", "(asin r - r) / r^3 at x = r^2", 0, 0.25, odd_tail(asin), {"float": 26.5, "double": 56}),
    (
        "sinhTail",
        "(sinh r - r) / r^3 at x = r^2",
        0,
        1,
        odd_tail(lambda x: (x.exp() - (-x).exp()) / 2),
        {"float": 26, "double": 56},
    ),
    (
        "tanhTail",
        "(tanh r - r) / r^3 at x = r^2",
        0,
        0.4,
        odd_tail(lambda x: 1 - 2 / ((2 * x).exp() + 1)),
        {"float": 26},
    ),
    (
        "erfExcess",
        "erf(r) / r - 1 at x = r^2",
        0,
        1,
        (lambda s: erf(s.sqrt()) / s.sqrt() - 1, lambda _: ONE),
        {"float": 26.5, "double": 55.5},
    ),
    (
        "log2Erfc",
        "log2(erfc(1 + x)), as precisely as erf needs it",
        0,
        5,
        (lambda u: (1 - erf(1 + u)).ln() / LN2, lambda u: max(1 - erf(1 + u), Decimal("1e-6"))),
        {"float": 25.5, "double": 55},
    ),
    (
        "roughErfcFactor",
        "e^(r^2) erfc(r) / x at x = 2 / (r + 2), for a result in single precision",
        2 / 12.5,
        1,
        (scaled_erfc, lambda t: 1 / scaled_erfc(t)),
        {"double": 27},
    ),
]


def first_of_solution(rows: list[list[Decimal]]) -> Decimal:
    """Of the linear system whose right side is the last column."""
    while len(rows) > 1:
        *rows, last = rows
        column = len(rows)
        rows = [[a - b * row[column] / last[column] for a, b in zip(row, last, strict=True)] for row in rows]
    return rows[0][-1] / rows[0][0]


def fit(low: float, high: float, function: Real, weight: Real, kind: str, bits: float) -> list[float]:
    points = [Decimal(low + (high - low) * math.sin(math.pi * (i + 0.5) / (2 * POINTS)) ** 2) for i in range(POINTS)]
    weights = [abs(weight(x)) for x in points]
    values = [function(x) * w for x, w in zip(points, weights, strict=True)]
    powers = [[w * x**n for x, w in zip(points, weights, strict=True)] for n in range(32)]

    def dot(left: list[Decimal], right: list[Decimal]) -> Decimal:
        return sum((a * b for a, b in zip(left, right, strict=True)), Decimal(0))

    products = [[dot(row, column) for column in powers] for row in powers]
    for count in range(2, len(powers)):
        rest, coefficients = values, []
        for n in range(count):
            best = float(first_of_solution([[*products[i][n:count], dot(powers[i], rest)] for i in range(n, count)]))
            coefficients.append(struct.unpack("f", struct.pack("f", best))[0] if kind == "float" else best)
            rest = [value - Decimal(coefficients[-1]) * power for value, power in zip(rest, powers[n], strict=True)]
        if max(map(abs, rest)) < 2**-bits:
            return coefficients
    raise ValueError("no polynomial is precise enough")


def main() -> None:
    print('// Written by scripts/fit_polynomials.py.\n#pragma once\n\n#include "arithmetic.h"\n\nnamespace math {')
    for name, meaning, low, high, (function, weight), precisions in FITS:
        print(f"\n/// {meaning}; x is from {low:.3g} to {high:.3g}.")
        for kind, bits in precisions.items():
            numbers = fit(low, high, function, weight, kind, bits)
            text = ", ".join(f"{number:#.9g}f" if kind == "float" else repr(number) for number in numbers)
            print(f"MATH_INLINE {kind} {name}({kind} x) {{ return polynomial(x, {text}); }}")
    print("\n} // namespace math")


main()
