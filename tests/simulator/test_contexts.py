"""An instruction's decoding may depend on those before it, as in Thumb's IT blocks."""

import subprocess
from pathlib import Path

from support.assembly import ROOT

from opgain.toolchain.tools import HOST_CXX


def test_a_context_outlasts_its_block_and_a_jump_starts_without_one(tmp_path):
    simulator = ROOT / "simulator"
    sources = [
        Path(__file__).parent / "programs" / "contexts.cpp",
        *(simulator / "execute" / name for name in ("block.cpp", "common_ops.cpp")),
        *(simulator / "execute").glob("operand_*.cpp"),
        *(simulator / "guest").glob("*.cpp"),
    ]
    # As one file, they share the reading of their headers.
    (tmp_path / "all.cpp").write_text("".join(f'#include "{source}"\n' for source in sources))
    include = (f"-I{ROOT / 'include'}", f"-I{simulator}")
    HOST_CXX.run(["-std=c++20", *include, "all.cpp", "-o", "toy"], "build the toy", tmp_path)
    assert subprocess.check_output(tmp_path / "toy", text=True).split() == [
        "06543>2",  # a block has room for four conditions
        "2100>0",
        "0000>0",  # the same words, reached by a jump
        "2>1",
        "5>4",
    ]
