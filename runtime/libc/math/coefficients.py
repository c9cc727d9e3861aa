#!/usr/bin/env python3
"""Prints coefficients.h: the polynomials and constants of the elementary functions, in fixed point.

Each polynomial is a Taylor series, shortened by Chebyshev's economization as far as its tolerance allows.
All arithmetic is exact or in long integers, so the output is the same everywhere.
"""

from collections.abc import Callable
from fractions import Fraction
from math import factorial

PRECISION = 17200
TAYLOR_TERMS = 40
# For the largest number of a format, the reduction reads as far as its exponent and twice its width.
LIMBS = {"SINGLE": (128 + 64) // 32, "DOUBLE": (1024 + 128) // 32, "QUAD": (16384 + 256) // 32 + 1}


def inverse_tangent(denominator: int, sign: int) -> Fraction:
    """atan(1 / denominator) for a sign of -1, and atanh for 1."""
    total, power, index = 0, (1 << PRECISION) // denominator, 0
    while power:
        total += sign**index * (power // (2 * index + 1))
        power, index = power // denominator**2, index + 1
    return Fraction(total, 1 << PRECISION)


def shortened(value: Fraction) -> Fraction:
    return Fraction(round(value * 2**200), 2**200)


PI = 16 * inverse_tangent(5, -1) - 4 * inverse_tangent(239, -1)
LN2 = shortened(2 * inverse_tangent(3, 1))
LN10 = 3 * LN2 + shortened(2 * inverse_tangent(9, 1))
EIGHTH_TURN = shortened(PI / 4)


def chebyshev(degree: int, end: Fraction) -> list[Fraction]:
    """The polynomial of Chebyshev for the interval from 0 to `end`."""
    older, old = [Fraction(1)], [Fraction(-1), 2 / end]
    for _ in range(degree - 1):
        rows = zip([Fraction(0), *old], [*old, Fraction(0)], [*older, Fraction(0), Fraction(0)])
        older, old = old, [4 / end * raised - 2 * same - earlier for raised, same, earlier in rows]
    return old


def economized(term: Callable[[int], Fraction], end: Fraction, tolerance: Fraction) -> list[Fraction]:
    polynomial = [term(index) for index in range(TAYLOR_TERMS)]
    while True:
        basis = chebyshev(len(polynomial) - 1, end)
        factor = polynomial[-1] / basis[-1]
        tolerance -= abs(factor)
        if tolerance < 0:
            return polynomial
        polynomial = [shortened(value - factor * part) for value, part in zip(polynomial[:-1], basis)]


# The name, what it gives, whether its signs alternate, the size of each term, and where its argument ends.
SERIES: list[tuple[str, str, bool, Callable[[int], Fraction], Fraction]] = [
    ("SINE", "sin(u pi/4) / u, of u^2", True, lambda n: EIGHTH_TURN ** (2 * n + 1) / factorial(2 * n + 1), Fraction(1)),
    (
        "COSINE",
        "(1 - cos(u pi/4)) / u^2, of u^2",
        True,
        lambda n: EIGHTH_TURN ** (2 * n + 2) / factorial(2 * n + 2),
        Fraction(1),
    ),
    ("ARC_TANGENT", "(1 - atan(t) / t) / t^2, of t^2", True, lambda n: Fraction(1, 2 * n + 3), Fraction(173, 1000)),
    ("LOGARITHM", "(atanh(s) / s - 1) / s^2, of s^2", False, lambda n: Fraction(1, 2 * n + 3), Fraction(296, 10000)),
    ("POWER", "(2^f - 1) / 2f, of f", False, lambda n: LN2 ** (n + 1) / (2 * factorial(n + 1)), Fraction(1)),
]

# Each is scaled by a power of two into [1/2, 1).
CONSTANTS = {"QUARTER_PI": EIGHTH_TURN, "LN_2": LN2, "HALF_LOG2_E": 1 / LN2 / 2, "QUARTER_LOG2_10": LN10 / LN2 / 4}
CONSTANTS["TWICE_LOG10_E"] = 2 / LN10


def define(name: str, values: list[int], width: int) -> None:
    words = [f"{value:#0{width // 4 + 2}x}," for value in values]
    per_line = 288 // width
    lines = [" ".join(words[start : start + per_line]) for start in range(0, len(words), per_line)]
    print(" \\\n    ".join([f"#define {name}", *lines]))


def print_format(width: int) -> None:
    for name, meaning, alternates, size, end in SERIES:
        sign = -1 if alternates else 1
        units = 4 if name == "LOGARITHM" else 8 if width == 32 else 32

        def term(index: int, sign: int = sign, size: Callable[[int], Fraction] = size) -> Fraction:
            return Fraction(sign) ** index * size(index)

        polynomial = economized(term, end, Fraction(units, 2**width))
        values = [round(sign**index * value * 2**width) for index, value in enumerate(polynomial)]
        assert all(0 < value < 2**width for value in values)
        print(f"/* {meaning}{', with alternating signs' if alternates else ''}. */")
        define(f"{name}_COEFFICIENTS", values[::-1], width)
    for name, value in CONSTANTS.items():
        high, low = divmod(int(value * 4**width), 2**width)
        print(f"#define {name} {high:#x}u\n#define {name}_LOW {low:#x}u")


def main() -> None:
    print("/* Written by coefficients.py. Numbers are fractions of a word, and polynomials start at the top. */")
    for directive, width in (("#if WIDTH == 32", 32), ("#elif WIDTH == 64", 64)):
        print(f"\n{directive}")
        print_format(width)
    print("#endif\n\n/* The bits of 2/pi that each format needs beyond those of the one before. */")
    count, start = LIMBS["QUAD"], 0
    bits = int(2 / PI * 2 ** (32 * count))
    limbs = [bits >> 32 * index & 0xFFFFFFFF for index in reversed(range(count))]
    for name, end in LIMBS.items():
        define(f"{name}_TWO_OVER_PI", limbs[start:end], 32)
        start = end


if __name__ == "__main__":
    main()
