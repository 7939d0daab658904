"""Finds out what is missing from an installation."""

import importlib.metadata
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from opgain.backends import get_backend
from opgain.backends.rtl import verilog
from opgain.base import address_space
from opgain.base.compiled import load_simulator
from opgain.base.errors import InputError
from opgain.base.paths import cache_dir
from opgain.hardware.flow import OPENSTA
from opgain.hardware.fpga.routing import ROUTERS
from opgain.hardware.library import osu_cells
from opgain.hardware.verilator import VERILATOR
from opgain.hardware.yosys import yosys_version
from opgain.plugins import load_plugins
from opgain.rewrite.proof.solver import solver_version
from opgain.targets import DEFAULT_TARGET, FAMILIES, Target
from opgain.toolchain import binutils, cross
from opgain.toolchain.tools import HOST_CC, HOST_CXX, HOST_NM

_Probe = tuple[str, bool, Callable[[], str]]
"""A subject, whether it is required, and what finds it."""


@dataclass(frozen=True)
class Finding:
    subject: str
    required: bool
    present: bool
    detail: str
    """What was found, or else how to get it."""


def examine() -> Iterator[Finding]:
    others = (target for target in FAMILIES.values() if target.family != DEFAULT_TARGET.family)
    probes: tuple[_Probe, ...] = (
        ("simulator", True, _simulator),
        *_cross_tools(DEFAULT_TARGET),
        ("host nm", True, HOST_NM.find),
        ("host C compiler", True, _host_compiler),
        ("host C++ compiler", True, HOST_CXX.version),
        ("plotting", True, lambda: _package("seaborn", "seaborn")),
        ("store", True, _store),
        ("address space", True, _address_space),
        ("patched assembler", False, _assembler),
        ("solver", False, solver_version),
        ("Verilator", False, VERILATOR.version),
        ("Yosys", False, yosys_version),
        ("OpenSTA", False, lambda: f"OpenSTA {OPENSTA.ask('-version')}"),
        *((f"nextpnr-{name}", False, router.version) for name, router in ROUTERS.items()),
        ("cell library", False, lambda: str(osu_cells())),
        *(probe for target in others for probe in _cross_tools(target)),
        ("back end rtl", False, _rtl),
        ("gem5", False, _gem5),
        ("clusters", False, lambda: _package("distributed", "'dask[distributed]'")),
    )
    for subject, required, probe in probes:
        try:
            yield Finding(subject, required, True, probe())
        except InputError as error:
            yield Finding(subject, required, False, str(error))


def _simulator() -> str:
    load_simulator()
    return "built in"


def _cross_tools(target: Target) -> Iterator[_Probe]:
    required = target is DEFAULT_TARGET
    has_own_tools = required or target.toolchain.prefix != DEFAULT_TARGET.toolchain.prefix
    if has_own_tools:
        yield f"{target.title} compiler", required, cross.compiler(target).version
        yield f"{target.title} archiver", required, cross.archiver(target).version
    yield f"{target.title} C library", required, lambda: str(cross.c_library(target).resolve())
    if has_own_tools and target.toolchain.cxx_package:
        yield f"{target.title} C++ library", False, lambda: _cxx_library(target)


def _cxx_library(target: Target) -> str:
    if not cross.has_cxx_library(target):
        package = target.toolchain.cxx_package
        raise InputError(f"Your own C++ needs it; on Debian, 'apt-get install {package}'.")
    return "libstdc++"


def _host_compiler() -> str:
    """A compiler without the C library's headers answers to --version too."""
    load_plugins().for_job({})
    return HOST_CC.version()


def _package(name: str, requirement: str) -> str:
    try:
        return f"{name} {importlib.metadata.version(name)}"
    except importlib.metadata.PackageNotFoundError:
        raise InputError(
            f"Install it with: {sys.executable} -m pip install {requirement}"
        ) from None


def _store() -> str:
    folder = cache_dir()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Cannot write in {folder}: {error.strerror}; name another folder in OPGAIN_CACHE."
        ) from None
    return str(folder)


def _address_space() -> str:
    limit = address_space.limit()
    if limit is None:
        return "unlimited"
    if limit < address_space.NEEDED:
        raise InputError(
            f"It is limited to {limit >> 20:,} MiB, and a sweep with its report may need 2 GiB; "
            f"raise the limit to 'ulimit -v {address_space.NEEDED >> 10}' or more."
        )
    return f"{limit >> 20:,} MiB"


def _assembler() -> str:
    if built := binutils.built_assembler():
        return str(built)
    packages = []
    if not binutils.source_available():
        if not binutils.source_installable():
            raise InputError(
                "Macros give the same programs. This system has no source of binutils 2.40; with "
                "an archive of it, run 'opgain toolchain build --source ARCHIVE'."
            )
        packages.append("binutils-source")
    packages += binutils.missing_build_tools()
    install = f"'apt-get install {' '.join(packages)}' and " if packages else ""
    raise InputError(
        f"Macros give the same programs; to build it, run {install}'opgain toolchain build'."
    )


def _rtl() -> str:
    get_backend("rtl").identity()
    return f"Ibex's Verilog, from {verilog.PACKAGE} {verilog.VERSION}"


def _gem5() -> str:
    get_backend("gem5").identity()
    return os.environ.get("OPGAIN_GEM5", "")
