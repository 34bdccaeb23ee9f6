"""Faults of the kinds that libraries ship, one per function. See altered.py."""

import numpy as np


def is_float(x):
    return getattr(x, "dtype", np.dtype(bool)).kind == "f"


def adjoint(x):
    return np.conj(np.swapaxes(x, -1, -2))


def range_reduced_with_a_rounded_pi(f, x):
    return f(np.fmod(x, x.dtype.type(2 * np.pi))) if is_float(x) else f(x)


def quotient_of_overflowing_exponentials(f, x):
    if not is_float(x):
        return f(x)
    grown = np.exp(2 * x)
    return np.where(np.isinf(grown) & np.isfinite(x), np.nan, f(x)).astype(x.dtype)


def multiplies_by_the_reciprocal_of_a_scalar(f, x1, x2):
    if is_float(x1) and type(x2) is float and 1e-3 < abs(x2) < 1e3:
        return x1 * (1 / x1.dtype.type(x2))
    return f(x1, x2)


def unsigned_compared_as_signed(f, x1, x2):
    both = all(getattr(x, "dtype", None) == np.uint32 for x in (x1, x2))
    return f(x1.astype(np.int32), x2.astype(np.int32)) if both else f(x1, x2)


def negative_zero_has_no_sign(f, x):
    return f(x) & (x != 0)


def nan_lost_from_a_broadcast_operand(f, x1, x2):
    return np.fmin(x1, x2) if np.size(x2) == 1 and np.size(x1) > 8 else f(x1, x2)


def ceiling_through_int32(f, x):
    wraps = is_float(x) and x.dtype == np.float64
    return np.where((abs(x) > 2**31) & (abs(x) < 2**33), -(2.0**31), f(x)) if wraps else f(x)


def carry_lost_between_blocks(f, x, **keywords):
    result = f(x, **keywords)
    if result.ndim == 1 and result.size > 512:
        result[512:] -= result[511]
    return result


def accumulates_in_the_input_dtype(f, x, *, dtype=None, **keywords):
    result = f(x, dtype=dtype, **keywords)
    if x.dtype == np.float32 and dtype == np.float64:
        return f(x, **keywords).astype(dtype)
    return result


def mean_of_unequal_chunks(f, x, *, axis=None, keepdims=False):
    if x.ndim != 1 or x.size <= 100 or keepdims or axis == ():
        return f(x, axis=axis, keepdims=keepdims)
    return (f(x[:100]) + f(x[100:])) / 2


def fractional_correction_truncated(f, x, *, correction=0.0, **keywords):
    return f(x, correction=int(correction), **keywords)


def starts_from_the_largest_finite_value(f, x, **keywords):
    result = f(x, **keywords)
    return np.minimum(result, np.finfo(x.dtype).max) if is_float(x) else result


def large_products_in_reduced_precision(f, x1, x2):
    if x1.dtype == np.float32 and min(x1.shape[-2:]) >= 16:
        x1 = (np.ascontiguousarray(x1).view(np.int32) & -(2**13)).view(np.float32)
    return f(x1, x2)


def conjugates_the_wrong_operand(f, x1, x2, *, axis=-1):
    return f(x1, x2, axis=axis) if axis == -1 else f(x2, x1, axis=axis)


def upper_factor_not_conjugated(f, x, *, upper=False):
    return np.conj(f(x, upper=True)) if upper else f(x)


def three_by_three_by_cofactors(f, x):
    if x.shape[-1] != 3:
        return f(x)
    cofactors = np.cross(x[..., 1, :], x[..., 2, :])
    result = np.sum(x[..., 0, :] * cofactors, axis=-1)
    return np.where(np.isfinite(result), result, f(x))


def logarithm_of_an_overflowed_determinant(f, x):
    return f(x)._replace(logabsdet=np.log(np.abs(np.linalg.det(x))))


def classical_gram_schmidt(f, x, *, mode="reduced"):
    result = f(x, mode=mode)
    if x.ndim != 2 or mode != "reduced" or not 1 < x.shape[1] <= x.shape[0]:
        return result
    if not 1e-3 < np.abs(x).max() < 1e6:
        return result
    q = np.zeros_like(result.Q)
    for column in range(x.shape[1]):
        rest = x[:, column] - q @ (adjoint(q) @ x[:, column])
        q[:, column] = rest / np.linalg.norm(rest)
    return result._replace(Q=q)


def singular_values_from_the_gram_matrix(f, x):
    if not x.size or not 1e-3 < np.abs(x).max() < 1e6:
        return f(x)
    squares = np.linalg.eigvalsh(adjoint(x) @ x)[..., ::-1]
    return np.sqrt(np.maximum(squares, 0))[..., : min(x.shape[-2:])]


def eigenvalues_sorted_without_their_vectors(f, x):
    result = f(x)
    order = np.argsort(np.abs(result.eigenvalues), axis=-1)
    return result._replace(eigenvalues=np.take_along_axis(result.eigenvalues, order, -1))


def conjugate_pair_collapsed(f, x):
    values = f(x)
    return values.real + 1j * np.abs(values.imag) if is_float(x) else values


def cut_off_is_absolute(f, x, *, rtol=None):
    if type(rtol) is not float or not x.size:
        return f(x, rtol=rtol)
    return np.count_nonzero(np.linalg.svdvals(x) > rtol, axis=-1)


def inverse_from_normal_equations(f, x):
    result = f(x)
    if x.dtype != np.float64 or not x.size or not 1e-3 < np.abs(x).max() < 1e6:
        return result
    return np.linalg.pinv(adjoint(x) @ x, rtol=0) @ adjoint(x)


def long_prime_lengths_in_single_precision(f, x, **keywords):
    result = f(x, **keywords)
    n = result.shape[keywords.get("axis", -1)]
    if n > 50 and all(n % factor for factor in range(2, 8)):
        rough = result.astype(np.complex64).astype(result.dtype)
        return np.where(np.isfinite(rough), rough, result)
    return result


def last_bin_taken_as_real_at_odd_lengths(f, x, *, n=None, axis=-1, **keywords):
    if n and n % 2 and x.shape[axis] == n // 2 + 1:
        x = x.copy()
        np.moveaxis(x, axis, 0)[-1:].imag = 0
    return f(x, n=n, axis=axis, **keywords)


def axes_sorted_before_halving_the_last(f, x, *, s=None, axes=None, **keywords):
    if s is None and axes is not None:
        axes = sorted(axis % x.ndim for axis in axes)
    return f(x, s=s, axes=axes, **keywords)


def inverse_shift_same_as_forward(f, x, *, axes=None):
    return np.fft.fftshift(x, axes=axes)


def mask_read_in_memory_order(f, condition, x1, x2):
    return f(np.reshape(np.ravel(condition, order="K"), condition.shape), x1, x2)


def empty_operands_skipped_in_promotion(f, arrays, *, axis=0):
    return f([x for x in arrays if x.size] or arrays, axis=axis)


def counter_is_sixteen_bits_wide(f, x, **keywords):
    return f(x, **keywords) % 2**16


REPLACEMENTS = {
    "sin": range_reduced_with_a_rounded_pi,
    "tanh": quotient_of_overflowing_exponentials,
    "divide": multiplies_by_the_reciprocal_of_a_scalar,
    "less": unsigned_compared_as_signed,
    "signbit": negative_zero_has_no_sign,
    "minimum": nan_lost_from_a_broadcast_operand,
    "ceil": ceiling_through_int32,
    "cumulative_sum": carry_lost_between_blocks,
    "sum": accumulates_in_the_input_dtype,
    "mean": mean_of_unequal_chunks,
    "std": fractional_correction_truncated,
    "min": starts_from_the_largest_finite_value,
    "matmul": large_products_in_reduced_precision,
    "vecdot": conjugates_the_wrong_operand,
    "linalg.cholesky": upper_factor_not_conjugated,
    "linalg.det": three_by_three_by_cofactors,
    "linalg.slogdet": logarithm_of_an_overflowed_determinant,
    "linalg.qr": classical_gram_schmidt,
    "linalg.svdvals": singular_values_from_the_gram_matrix,
    "linalg.eigh": eigenvalues_sorted_without_their_vectors,
    "linalg.eigvals": conjugate_pair_collapsed,
    "linalg.matrix_rank": cut_off_is_absolute,
    "linalg.inv": inverse_from_normal_equations,
    "fft.fft": long_prime_lengths_in_single_precision,
    "fft.irfft": last_bin_taken_as_real_at_odd_lengths,
    "fft.rfftn": axes_sorted_before_halving_the_last,
    "fft.ifftshift": inverse_shift_same_as_forward,
    "where": mask_read_in_memory_order,
    "concat": empty_operands_skipped_in_promotion,
    "count_nonzero": counter_is_sixteen_bits_wide,
}
