"""Other algorithms and other choices that the standard allows, one per function. See altered.py."""

import numpy as np
import scipy.linalg


def flushed(x):
    if x.dtype.kind != "f":
        return x
    return np.where(np.abs(x) < np.finfo(x.dtype).smallest_normal, x * 0, x)


def each_matrix(function, x, like):
    """SciPy's LAPACK works in the input's precision, where NumPy's widens float32."""
    result = np.array(like)
    for index in np.ndindex(x.shape[:-2]) if x.size else ():
        result[index] = function(x[index])
    return result


def one_term_at_a_time(f, x, *, axis=None, dtype=None, keepdims=False):
    result = f(x, axis=axis, dtype=dtype, keepdims=keepdims)
    if axis is not None or not x.size:
        return result
    return np.cumsum(x.astype(result.dtype), dtype=result.dtype)[-1].reshape(result.shape)


def factors_in_reverse(f, x, *, axis=None, **keywords):
    return f(flushed(np.flip(x, axis)), axis=axis, **keywords)


def scan_by_doubling(f, x, *, dtype=None, include_initial=False, **keywords):
    result = f(x, dtype=dtype, include_initial=include_initial, **keywords)
    if x.ndim != 1 or include_initial:
        return result
    sums, step = x.astype(result.dtype), 1
    while step < x.size:
        sums[step:] = sums[step:] + sums[:-step]
        step *= 2
    return sums


def divides_each_term_first(f, x, *, axis=None, keepdims=False):
    if axis is not None or not x.size or x.dtype.itemsize < 4:
        return f(x, axis=axis, keepdims=keepdims)
    return np.sum(x / x.size, keepdims=keepdims)


def welfords_updates(f, x, *, axis=None, correction=0.0, keepdims=False):
    result = f(x, axis=axis, correction=correction, keepdims=keepdims)
    if axis is not None or not correction < x.size < 1000:
        return result
    mean = squares = x.dtype.type(0)
    for count, value in enumerate(x.flat, 1):
        step = value - mean
        mean += step / count
        squares += step * (value - mean)
    return (squares / (x.size - correction)).reshape(result.shape)


def subnormals_read_as_zero(f, x, **keywords):
    return f(flushed(x), **keywords)


def three_real_products(f, x1, x2):
    result = np.array(f(flushed(x1), flushed(x2)))
    if x1.dtype.kind == "c" and x1.dtype == x2.dtype:
        real, imag = f(x1.real, x2.real), f(x1.imag, x2.imag)
        result.imag = f(x1.real + x1.imag, x2.real + x2.imag) - real - imag
        result.real = real - imag
    return result


def scaled_by_the_largest_entry(f, x, *, ord=2, axis=None, keepdims=False):
    result = f(x, ord=ord, axis=axis, keepdims=keepdims)
    if ord != 2 or axis is not None or not np.isfinite(x).all() or x.dtype.itemsize < 4:
        return result
    return np.hypot.reduce(np.abs(x).ravel(), initial=0).reshape(result.shape)


def solved_by_qr(f, x1, x2):
    result = f(x1, x2)
    if x1.ndim != 2 or x2.ndim > 2 or not result.size:
        return result
    q, r = scipy.linalg.qr(x1.astype(result.dtype))
    return scipy.linalg.solve_triangular(r, q.conj().T @ x2, check_finite=False)


def product_of_pivots(f, x):
    def determinant(matrix):
        exchanges, _, upper = scipy.linalg.lu(matrix)
        return f(exchanges) * np.prod(np.diag(upper))

    return each_matrix(determinant, x, f(x))


def inverse_of_the_transpose(f, x):
    return np.swapaxes(f(np.swapaxes(x, -1, -2)), -1, -2)


def positive_diagonal(f, x, **keywords):
    q, r = result = f(x, **keywords)
    signs = np.ones(r.shape[:-1], r.dtype)
    signs[..., : min(r.shape[-2:])][np.linalg.diagonal(r).real < 0] = -1
    return result._replace(Q=q * signs[..., None, :], R=r * signs[..., None])


def singular_vectors_turned(f, x, **keywords):
    result, phase = f(x, **keywords), 1j if x.dtype.kind == "c" else -1
    return result._replace(U=result.U * phase, Vh=result.Vh / phase)


def by_qr_iteration(f, x):
    return each_matrix(lambda matrix: scipy.linalg.svd(matrix, lapack_driver="gesvd")[1], x, f(x))


def descending_eigenvalues(f, x):
    return f(x)[..., ::-1]


def eigenvectors_not_normalised(f, x):
    values, vectors = result = f(x)
    return result._replace(eigenvalues=values[..., ::-1], eigenvectors=vectors[..., ::-1] * 3j)


def direct_sum(f, x, *, n=None, axis=-1, norm="backward"):
    result = f(x, n=n, axis=axis, norm=norm)
    side = x.shape[axis]
    if n is not None or norm != "backward" or side > 300:
        return result
    turns = np.outer(np.arange(side), np.arange(side)) % side / side
    twiddles = np.exp(-2j * np.pi * turns).astype(x.dtype)
    return np.moveaxis(np.moveaxis(x, axis, -1) @ twiddles, -1, axis)


REPLACEMENTS = {
    "sum": one_term_at_a_time,
    "prod": factors_in_reverse,
    "cumulative_sum": scan_by_doubling,
    "mean": divides_each_term_first,
    "var": welfords_updates,
    "max": subnormals_read_as_zero,
    "matmul": three_real_products,
    "linalg.vector_norm": scaled_by_the_largest_entry,
    "linalg.solve": solved_by_qr,
    "linalg.det": product_of_pivots,
    "linalg.inv": inverse_of_the_transpose,
    "linalg.qr": positive_diagonal,
    "linalg.svd": singular_vectors_turned,
    "linalg.svdvals": by_qr_iteration,
    "linalg.eigvalsh": descending_eigenvalues,
    "linalg.eig": eigenvectors_not_normalised,
    "fft.fft": direct_sum,
}
