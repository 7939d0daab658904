"""The calibration kernels, compiled as they were for SimpleScalar."""

from functools import cache

from support.assembly import ROOT, link

KERNELS = ROOT / "bench" / "kernels"
NAMES = sorted(path.stem for path in KERNELS.glob("*.c"))


@cache
def kernel(name):
    flags = ("-O2", "-marm", "-march=armv4", "-ffreestanding", "-Wl,--fix-v4bx")
    return link(*flags, KERNELS / f"{name}.c", "-lgcc")
