"""Writes numeric_values.jsonl: reductions, linear algebra and transforms worked out by mpmath.

    python tests/catalogue/numeric_values.py > tests/catalogue/numeric_values.jsonl

Each line is `[op, arguments, keywords, result]`. An array is `{"shape", "re"}`, and `"im"` if it
is complex; a named tuple is a list of `[name, array]`.
"""

import json
import random
from itertools import accumulate
from operator import mul

import mpmath as mp

mp.mp.prec = 300
rng = random.Random(0)


def flat(value):
    if isinstance(value, mp.matrix):
        value = value.tolist()
    if not isinstance(value, list):
        return [], [value]
    parts = [flat(item) for item in value]
    return [len(value), *parts[0][0]], [cell for _, cells in parts for cell in cells]


def encoded(value):
    if isinstance(value, int):
        return value
    if isinstance(value, dict):
        return [[name, encoded(field)] for name, field in value.items()]
    shape, cells = flat(value)
    array = {"shape": shape, "re": [float(mp.re(cell)) for cell in cells]}
    if any(isinstance(cell, mp.mpc) for cell in cells):
        array["im"] = [float(mp.im(cell)) for cell in cells]
    return array


def emit(op, arguments, result, **keywords):
    line = [op, [encoded(argument) for argument in arguments], keywords, encoded(result)]
    print(json.dumps(line, separators=(",", ":")))


def vector(length, is_complex):
    def part():
        return mp.mpf(rng.randint(-999, 999) / 100)

    return [mp.mpc(part(), part()) if is_complex else part() for _ in range(length)]


def matrix(rows, cols, is_complex):
    return mp.matrix([vector(cols, is_complex) for _ in range(rows)])


def rounded(x):
    return x.apply(
        lambda cell: mp.mpc(complex(cell)) if mp.im(cell) else mp.mpf(float(mp.re(cell)))
    )


def dft(values, n, sign):
    values = (values + [0] * n)[:n]
    twiddle = [mp.expjpi(mp.mpf(2 * sign * k) / n) for k in range(n)]
    return [mp.fsum(v * twiddle[j * k % n] for j, v in enumerate(values)) for k in range(n)]


def from_half(values, n, sign):
    whole = [values[k] if k <= n // 2 else mp.conj(values[n - k]) for k in range(n)]
    return [mp.re(value) for value in dft(whole, n, sign)]


def reductions(is_complex):
    x, y = vector(7, is_complex), vector(7, is_complex)
    emit("sum", [x], mp.fsum(x))
    emit("mean", [x], mp.fsum(x) / 7)
    emit("prod", [x], mp.fprod(x))
    emit("cumulative_sum", [x], [mp.mpf(0), *accumulate(x)], include_initial=True)
    emit("cumulative_prod", [x], list(accumulate(x, mul)))
    emit("vecdot", [x, y], mp.fdot(y, x, conjugate=True))
    for order in (2, 1, 0.5, -2, 7):
        for scale in (1, mp.mpf(2) ** 900, mp.mpf(2) ** -900)[: 3 if order in (2, 7) else 1]:
            scaled = [value * scale for value in x[:3]]
            norm = mp.fsum(abs(value) ** order for value in scaled) ** (1 / mp.mpf(order))
            emit("linalg.vector_norm", [scaled], norm, ord=order)
    if not is_complex:
        squares = mp.fsum((value - mp.fsum(x) / 7) ** 2 for value in x)
        emit("var", [x], squares / 5.5, correction=1.5)
        emit("std", [x], mp.sqrt(squares / 7))


def linear_algebra(is_complex):
    a, tall = matrix(3, 3, is_complex), matrix(3, 2, is_complex)
    definite = rounded(a * a.H + 50 * mp.eye(3))
    emit("matmul", [a, tall], a * tall)
    emit("tensordot", [a, tall], a * tall, axes=1)
    emit("linalg.trace", [a], a[0, 1] + a[1, 2], offset=1)
    u, v = a.tolist()[:2]
    emit("linalg.cross", [u, v], [u[k - 2] * v[k - 1] - u[k - 1] * v[k - 2] for k in range(3)])
    emit("linalg.det", [a], mp.det(a))
    huge = a * mp.mpf(2) ** 600
    logarithm = {"sign": mp.sign(mp.det(a)), "logabsdet": mp.log(abs(mp.det(huge)))}
    emit("linalg.slogdet", [huge], logarithm)
    emit("linalg.inv", [a], a**-1)
    emit("linalg.solve", [a, tall], a**-1 * tall)
    emit("linalg.matrix_power", [a, 5], a**5)
    emit("linalg.matrix_power", [definite, -3], definite**-3)
    emit("linalg.cholesky", [definite], mp.cholesky(definite).H, upper=True)
    emit("linalg.pinv", [tall], (tall.H * tall) ** -1 * tall.H)
    left, values, right = mp.svd(tall)
    emit("linalg.svdvals", [tall], list(values))
    emit("linalg.svd", [tall], {"U": left, "S": list(values), "Vh": right}, full_matrices=False)
    emit("linalg.matrix_norm", [tall], mp.fsum(values), ord="nuc")
    emit("linalg.matrix_norm", [tall], mp.mnorm(tall, 1), ord=1)
    emit("linalg.qr", [tall], dict(zip("QR", mp.qr(tall), strict=True)), mode="complete")
    values, vectors = mp.eigh(definite)
    emit("linalg.eigvalsh", [definite], list(values))
    emit("linalg.eigh", [definite], {"eigenvalues": list(values), "eigenvectors": vectors})
    values, vectors = mp.eig(a)
    values, vectors = [mp.mpc(value) for value in values], vectors.apply(mp.mpc)
    emit("linalg.eigvals", [a], values)
    emit("linalg.eig", [a], {"eigenvalues": values, "eigenvectors": vectors})


def transforms():
    x, real = vector(5, True), vector(6, False)
    half = [mp.mpc(real[0]), *x[:3]]
    emit("fft.fft", [x], dft(x, 11, -1), n=11)
    emit("fft.ifft", [x], [value / 2 for value in dft(x, 4, 1)], n=4, norm="ortho")
    emit("fft.rfft", [real], [value / 6 for value in dft(real, 6, -1)[:4]], norm="forward")
    emit("fft.ihfft", [real], [value / 5 for value in dft(real, 5, 1)[:3]], n=5)
    emit("fft.irfft", [half], [value / 7 for value in from_half(half, 7, 1)], n=7)
    emit("fft.hfft", [half], from_half(half, 7, -1), n=7)
    grid = matrix(2, 3, False)
    rows = [dft(row, 3, -1)[:2] for row in grid.tolist()]
    spectrum = mp.matrix([dft(list(col), 2, -1) for col in zip(*rows, strict=True)]).T
    emit("fft.rfftn", [grid], spectrum.apply(mp.mpc))


for kind in (False, True):
    reductions(kind)
    linear_algebra(kind)
transforms()
