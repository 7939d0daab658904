"""Writes small designs in Verilog for tests."""

from support.plugins import MIX

MIX_HEADING = "module mix (input logic [31:0] in_Rn, in_Rm, output logic [31:0] out_Rd);"
APB = """\
    input logic PCLK, PRESETn, PSEL, PENABLE, PWRITE,
    input logic [7:0] PADDR, input logic [31:0] PWDATA, input logic [3:0] PSTRB,
    output logic [31:0] PRDATA, output logic PREADY"""


def write_instruction(folder, body, heading=MIX_HEADING, description=MIX):
    """The body starts on line 2 of `NAME.sv`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "extension.toml").write_text(f'verilog = ["{folder.name}.sv"]\n{description}')
    (folder / f"{folder.name}.sv").write_text(f"{heading}\n{body}\nendmodule\n")
    return folder


def write_device(folder, body, ports=APB, description=""):
    """The body starts on line 5 of `NAME.sv`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "device.toml").write_text(f'verilog = ["{folder.name}.sv"]\n{description}')
    text = f"module {folder.name} (\n{ports});\n{body}\nendmodule\n"
    (folder / f"{folder.name}.sv").write_text(text)
    return folder
