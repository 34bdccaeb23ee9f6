"""Writes true_values.txt: elementwise results from mpmath and from Python's exact integers.

    python tests/catalogue/true_values.py [POINTS_PER_FUNCTION] > tests/catalogue/true_values.txt

Each line is `op dtype operands = result`, with a complex number as `real,imaginary`.
"""

import math
import operator
import random
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import mpmath as mp

# Enough for the cancellation between the smallest and the largest float64.
mp.mp.prec = 4400
rng = random.Random(0)

SHARED = (
    "acos acosh asin asinh atan atanh cos cosh exp expm1 log log1p log10 sin sinh sqrt tan tanh"
)
UNARY: dict[str, Callable[..., Any]] = {name: getattr(mp, name) for name in SHARED.split()}
UNARY |= {"log2": lambda x: mp.log(x, 2), "reciprocal": lambda x: 1 / x, "square": lambda x: x * x}
REAL = UNARY | {
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "deg2rad": mp.radians,
    "rad2deg": mp.degrees,
}
COMPLEX = UNARY | {"abs": abs, "sign": mp.sign}
BINARY = {"multiply": operator.mul, "divide": operator.truediv, "pow": mp.power}
REAL_BINARY = BINARY | {
    "atan2": mp.atan2,
    "hypot": mp.hypot,
    "logaddexp": lambda x, y: max(x, y) + mp.log1p(mp.exp(max(-abs(x - y), -5000))),
}
RATIONAL = {"floor_divide": operator.floordiv, "remainder": operator.mod}
INTEGER = RATIONAL | {
    "add": operator.add,
    "multiply": operator.mul,
    "pow": operator.pow,
    "bitwise_xor": operator.xor,
    "bitwise_left_shift": operator.lshift,
    "bitwise_right_shift": operator.rshift,
}
EXPONENTIAL = {"cos", "cosh", "exp", "expm1", "sin", "sinh", "tan", "tanh"}


def number() -> float:
    """An ordinary, extreme or delicate float."""
    size = rng.choice(
        [
            lambda: round(rng.uniform(0, 4), 3),
            lambda: round(rng.uniform(0, 1), 3),
            lambda: float(f"{rng.randint(1, 9)}e{rng.randint(-307, 307)}"),
            lambda: float(f"{rng.randint(1, 9)}e{rng.randint(-20, 20)}"),
            lambda: 1 + rng.choice([-1, 1]) * 2.0 ** -rng.randint(1, 52),
            lambda: rng.choice([1.0, 1.7e308, 3e-308, 709.9, 710.4, math.pi / 2, math.pi, 45.5]),
        ]
    )()
    return (size or 0.5) * rng.choice([-1, 1])


def complex_number() -> complex:
    parts = [number(), number()]
    if rng.random() < 0.25:
        parts[rng.randrange(2)] = rng.choice([0.0, -0.0])
    return complex(*parts)


def lift(value: complex) -> Any:
    """mpmath has one zero, so a signed zero becomes a tiny number on its side of the cut."""
    if not isinstance(value, complex):
        return mp.mpf(value)
    parts = (value.real, value.imag)
    return mp.mpc(*(part or math.copysign(1, part) * mp.ldexp(1, -2000) for part in parts))


def text(value: complex) -> str:
    return f"{value.real!r},{value.imag!r}" if isinstance(value, complex) else repr(value)


def emit(op: str, dtype: str, operands: list[Any], result: complex) -> None:
    print(op, dtype, *map(text, operands), "=", text(result))


def is_out_of_reach(op: str, operands: list[Any]) -> bool:
    """Whether the point is a pole, or mpmath would need an astronomical exponent."""
    z = operands[0]
    if op in EXPONENTIAL:
        return bool(abs(z.real if op[-1] == "h" or op[0] == "e" else z.imag) > 1e4)
    poles = {"atanh": (1, -1), "atan": (1j, -1j), "log1p": (-1,)}
    return z in poles.get(op, ()) or (op == "pow" and abs(lift(operands[1])) > 1e4)


def floats(ops: dict[str, Any], arity: int, dtype: str, points: int) -> None:
    draw = number if dtype == "float64" else complex_number
    for op, function in ops.items():
        left = points
        while left:
            operands = [draw() for _ in range(arity)]
            if is_out_of_reach(op, operands):
                continue
            value = function(*map(lift, operands))
            is_complex = isinstance(value, mp.mpc)
            if (value == 0 or 1e-290 < abs(value) < 1.79e308) and not (
                is_complex and draw is number
            ):
                emit(op, dtype, operands, complex(value) if is_complex else float(value))
                left -= 1


def rationals(points: int) -> None:
    for op, function in RATIONAL.items():
        for _ in range(points):
            x, y = number(), number()
            value = function(Fraction(x), Fraction(y))
            if value and (op == "remainder" or abs(value) < 2**53):
                emit(op, "float64", [x, y], float(value))


def integers(points: int) -> None:
    def draw() -> int:
        return rng.choice([-1, 1]) * (rng.getrandbits(rng.choice([2, 8, 31, 54, 63])) or 1)

    for op, function in INTEGER.items():
        left = points
        while left:
            x, y = draw(), rng.randrange(70) if op == "pow" or "shift" in op else draw()
            if -(2**63) <= function(x, y) < 2**63:
                emit(op, "int64", [x, y], function(x, y))
                left -= 1


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 40
    floats(REAL, 1, "float64", count // 4)
    floats(REAL_BINARY, 2, "float64", count // 2)
    floats(COMPLEX, 1, "complex128", count)
    floats(BINARY, 2, "complex128", count)
    rationals(count)
    integers(count // 4)
