"""The CPUs that we build for, and the one operation that each spells in its own way.

`dot32(sums, features, weights)` adds 32 byte products to 8 running sums. Only the total of the sums is the same
everywhere. Features must be in 0-127 and weights in ±127: ARM has no mixed-sign product, and x86's saturates.
"""

from typing import NamedTuple


class Variant(NamedTuple):
    cpu: str
    features: str
    dot32: str  # LLVM IR from %sums, %f and %w to %r


def _lanes(first: int, count: int) -> str:
    return f"<{count} x i32> <" + ", ".join(f"i32 {lane}" for lane in range(first, first + count)) + ">"


def _by_halves(half: str) -> str:
    """Spell dot32 for 128-bit registers, from IR that takes %sN, %fN and %wN to %rN."""
    lines = []
    for n in (0, 1):
        lines += [
            f"%s{n} = shufflevector <8 x i32> %sums, <8 x i32> poison, {_lanes(4 * n, 4)}",
            f"%f{n} = shufflevector <32 x i8> %f, <32 x i8> poison, {_lanes(16 * n, 16)}",
            f"%w{n} = shufflevector <32 x i8> %w, <32 x i8> poison, {_lanes(16 * n, 16)}",
            half.replace("N", str(n)),
        ]
    return "\n".join([*lines, f"%r = shufflevector <4 x i32> %r0, <4 x i32> %r1, {_lanes(0, 8)}"])


_SSSE3 = _by_halves("""
    %pairsN = call <8 x i16> @llvm.x86.ssse3.pmadd.ub.sw.128(<16 x i8> %fN, <16 x i8> %wN)
    %foursN = call <4 x i32> @llvm.x86.sse2.pmadd.wd(<8 x i16> %pairsN, <8 x i16> splat (i16 1))
    %rN = add <4 x i32> %sN, %foursN""")
_AVX2 = """
    %pairs = call <16 x i16> @llvm.x86.avx2.pmadd.ub.sw(<32 x i8> %f, <32 x i8> %w)
    %fours = call <8 x i32> @llvm.x86.avx2.pmadd.wd(<16 x i16> %pairs, <16 x i16> splat (i16 1))
    %r = add <8 x i32> %sums, %fours"""
_VNNI = "%r = call <8 x i32> @llvm.x86.avx512.vpdpbusd.256(<8 x i32> %sums, <32 x i8> %f, <32 x i8> %w)"
_NEON = _by_halves(f"""
    %flowN = shufflevector <16 x i8> %fN, <16 x i8> poison, {_lanes(0, 8)}
    %wlowN = shufflevector <16 x i8> %wN, <16 x i8> poison, {_lanes(0, 8)}
    %fhighN = shufflevector <16 x i8> %fN, <16 x i8> poison, {_lanes(8, 8)}
    %whighN = shufflevector <16 x i8> %wN, <16 x i8> poison, {_lanes(8, 8)}
    %lowN = call <8 x i16> @llvm.aarch64.neon.smull.v8i16(<8 x i8> %flowN, <8 x i8> %wlowN)
    %highN = call <8 x i16> @llvm.aarch64.neon.smull.v8i16(<8 x i8> %fhighN, <8 x i8> %whighN)
    %pairsN = add <8 x i16> %lowN, %highN
    %foursN = call <4 x i32> @llvm.aarch64.neon.saddlp.v4i32.v8i16(<8 x i16> %pairsN)
    %rN = add <4 x i32> %sN, %foursN""")
_SDOT = _by_halves(
    "%rN = call <4 x i32> @llvm.aarch64.neon.sdot.v4i32.v16i8(<4 x i32> %sN, <16 x i8> %fN, <16 x i8> %wN)"
)

_NO_CRYPTO = "-aes,-sha2,-crypto"  # LLVM assumes these, and a Zero 2 W or Pi 4 has none

VARIANTS = {
    "x86_64": {
        "ssse3": Variant("x86-64-v2", "", _SSSE3),
        "avx2": Variant("x86-64-v3", "", _AVX2),
        "vnni": Variant("x86-64-v4", "+avx512vnni", _VNNI),
    },
    "aarch64": {
        "neon": Variant("cortex-a53", _NO_CRYPTO, _NEON),
        "dotprod": Variant("cortex-a76", _NO_CRYPTO, _SDOT),
    },
}
