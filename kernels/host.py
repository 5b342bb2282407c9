"""Refuse a machine that the kernels cannot run on, before anything is downloaded for it."""

import platform
import sys

BITS = sys.maxsize.bit_length() + 1  # a 32-bit Raspberry Pi OS can have a 64-bit kernel, so its name does not tell

if BITS != 64 or platform.system() != "Linux" or platform.machine() not in ("x86_64", "aarch64"):
    sys.exit(
        f"edgetrack needs 64-bit Linux on x86-64 or ARM, and this is a {BITS}-bit Python on "
        f"{platform.system()} {platform.machine()}. On a Pi, install the 64-bit Raspberry Pi OS."
    )
