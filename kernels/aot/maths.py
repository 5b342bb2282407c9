"""Scalar functions that give the same bits on every CPU, which libm's do not."""

import math

import numpy as np

from kernels.aot.language import inline
from kernels.aot.vectors import splat, total, view

LN2 = math.log(2)
_MANTISSA_BITS, _BIAS = 52, 1023


@inline
def clamp(value: float, low: float, high: float) -> float:
    """NaN gives `low`, so the result is always safe to make an index of."""
    return (value if value < high else high) if value > low else low


@inline
def exp(x: float) -> float:
    """Within 1e-9 of the truth, relatively, for x in ±700."""
    x = clamp(x, -700.0, 700.0)
    twos = math.floor(x / LN2 + 0.5)
    r = x - twos * LN2
    series = 1 + r * (
        1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040 + r / 40320))))))
    )
    power: float = total(view(splat((twos + _BIAS) << _MANTISSA_BITS, np.int64, 1), np.float64))
    return series * power


@inline
def log(x: float) -> float:
    """Within 1e-9 of the truth, for a positive, normal x."""
    bits = total(view(splat(x, np.float64, 1), np.int64))
    twos = (bits >> _MANTISSA_BITS) - _BIAS
    mantissa = total(view(splat(bits - (twos << _MANTISSA_BITS), np.int64, 1), np.float64))
    if mantissa > 1.4142:
        mantissa, twos = mantissa / 2, twos + 1
    z = (mantissa - 1) / (mantissa + 1)
    zz = z * z
    return float(twos * LN2 + 2 * z * (1 + zz * (1 / 3 + zz * (1 / 5 + zz * (1 / 7 + zz * (1 / 9 + zz / 11))))))
