"""Runs clang-format and clang-tidy on the C and C++ files that are named, or on all."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nanobind

from opgain.hardware.verilator import include_folder
from opgain.plugins import load_plugins, shipped_extensions, standard_names
from opgain.plugins.scaffold import TEMPLATES
from opgain.targets import TARGETS
from opgain.targets.riscv.toolchain import picolibc
from opgain.toolchain import cross

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(sys.executable).parent
SOURCES = (".c", ".cc", ".cpp")
HEADERS = (".h", ".hh", ".hpp")
WARNINGS = ["-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Wno-unknown-attributes"]

FORMAT_ONLY = (
    "gem5-patches/",  # these compile only inside gem5's tree
    "opgain/backends/rtl/",  # and these with what Verilator makes of Ibex
    "tests/programs/ordinary/",  # these call on purpose what clang-tidy shuns
)
GUEST_CXX = ("tests/profile/data/",)
# The C in each of these folders sees only these plug-ins of its own.
OWN_PLUGINS = {
    "docs/examples/gfmul/": (".",),
    "tests/leaks/hardware/": ("box", "probe"),
    "tests/rewrite/mixed/": (".",),
}


def tracked_files() -> list[str]:
    patterns = [f"*{suffix}" for suffix in SOURCES + HEADERS]
    patterns.append(":!tests/release/v1*")  # frozen as it was released
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns]
    return subprocess.check_output(command, cwd=ROOT, text=True).splitlines()


def host_flags(file: str) -> list[str]:
    if file.startswith(("simulator/", "tests/simulator/")):
        system = (nanobind.include_dir(), sysconfig.get_path("include"))
        own = ["-Iinclude", "-Isimulator", '-DOPGAIN_SOURCE_HASH=""']
        return ["-std=c++20", *own, *(f"-isystem{path}" for path in system)]
    if "verilator" in file:
        headers = include_folder()
        return ["-std=c++17", f"-isystem{headers}", f"-isystem{headers / 'vltstd'}"]
    device = ['-DOPGAIN_DEVICE_NAME="device"', "-DOPGAIN_DEVICE_BASE=0"]
    return ["-std=c++17", "-Iinclude", "-Icoprocessors", *device]


def guest_flags(generated: Path) -> list[str]:
    newlib = cross.c_library(TARGETS["armv5te"])
    headers = next(path for path in newlib.parents if path.name == "arm-none-eabi") / "include"
    include = (generated, "benchmarks", "benchmarks/runtime", "coprocessors")
    return [
        *("--target=arm-none-eabi", "-march=armv5te", "-marm", "-std=gnu11", "-D__OPGAIN__"),
        "-Wno-format",  # uint32_t is unsigned long for GCC, and unsigned int for clang
        *(f"-isystem{folder}" for folder in ("benchmarks/runtime/hosted/include", headers)),
        *(f"-I{folder}" for folder in include),
    ]


def riscv_flags(file: str, generated: Path) -> list[str]:
    hosted, _ = picolibc(cross.compiler(TARGETS["rv32imc"]).ask)
    library = "benchmarks/runtime/riscv/freestanding" if "freestanding" in file else hosted
    return [
        *("--target=riscv32-unknown-elf", "-march=rv32imc_zba_zbb_zbc", "-std=gnu11"),
        *("-D__OPGAIN__", "-Wno-format", f"-isystem{library}"),
        *(f"-I{folder}" for folder in (generated, "benchmarks", "benchmarks/runtime")),
    ]


def tidy(file: str, flags: list[str]) -> str:
    """What clang-tidy objects to."""
    command = [str(TOOLS / "clang-tidy"), "--quiet", file, "--", *WARNINGS, *flags]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    return done.stdout or done.stderr if done.returncode else ""


def main() -> int:
    files = sys.argv[1:] or tracked_files()
    formatted = subprocess.call([TOOLS / "clang-format", "--dry-run", "-Werror", *files], cwd=ROOT)
    sources = [f for f in files if f.endswith(SOURCES) and not f.startswith(FORMAT_ONLY)]
    # The example with DMA has the same name as the one without.
    examples = [TEMPLATES / kind for kind in ("instruction", "device")]
    of_tests = [
        ROOT / "tests/plugins" / name for name in ("probe", "mover", "operands", "indexing")
    ]
    of_tests.append(ROOT / "tests/verilog/clocked")
    portable = [*shipped_extensions().values(), *examples, *of_tests]
    plugins = load_plugins([*portable, ROOT / "tests/plugins/carrying"])
    own_plugins = {
        folder: load_plugins([ROOT / folder / name for name in names])
        for folder, names in OWN_PLUGINS.items()
    }
    meanings = {
        str(source.resolve().relative_to(ROOT)): [
            f"-D{n}={v}" for n, v in extension.constants({}).items()
        ]
        for one in (plugins, *own_plugins.values())
        for extension in one.extensions
        for source in extension.sources
    }
    with tempfile.TemporaryDirectory() as generated, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(generated, "opgain_intrinsics.h").write_text(plugins.intrinsics())
        guest = guest_flags(Path(generated))
        for_riscv = Path(generated, "riscv")
        for_riscv.mkdir()
        (for_riscv / "opgain_intrinsics.h").write_text(load_plugins(portable).intrinsics("rv32imc"))
        for folder, own in own_plugins.items():
            Path(generated, folder).mkdir(parents=True)
            Path(generated, folder, "opgain_intrinsics.h").write_text(own.intrinsics())

        def flags_of(file: str) -> list[str]:
            if not file.endswith(".c"):
                return [*guest, "-std=gnu++17"] if file.startswith(GUEST_CXX) else host_flags(file)
            if file in meanings:
                return meanings[file]
            for folder in filter(file.startswith, OWN_PLUGINS):
                return guest_flags(Path(generated, folder))
            is_riscv = any(
                f"/{folder}/" in file for folder in ("riscv", "picolibc", *standard_names())
            )
            return riscv_flags(file, for_riscv) if is_riscv else guest

        flags = map(flags_of, sources)
        findings = [found for found in pool.map(tidy, sources, flags) if found]
    print(*findings, f"clang-tidy objects to {len(findings)} of {len(sources)} files.", sep="\n")
    return int(bool(formatted or findings))


if __name__ == "__main__":
    sys.exit(main())
