"""Writes small extensions and programs for tests."""

from pathlib import Path

PROBE = Path(__file__).parent.parent / "plugins" / "probe"

MIX = """\
[[instruction]]
syntax = "mix Rd, Rn, Rm"
reads = ["Rn", "Rm"]
writes = ["Rd"]
unit = "alu"
"""
MIX_MEANING = "uint32_t mix(uint32_t n, uint32_t m) { return 3 * n + m; }"


def write_extension(folder, description=MIX, meaning=MIX_MEANING):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "extension.toml").write_text(description)
    (folder / f"{folder.name}.c").write_text(f"#include <stdint.h>\n{meaning}\n")
    return folder


def write_main(path, body, before=""):
    headers = "".join(f"#include <{name}.h>\n" for name in ("opgain", "stdio", "stdlib"))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{headers}{before}\nint main(int argc, char **argv) {{\n{body}\n}}\n")
    return path
