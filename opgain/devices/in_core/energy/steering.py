"""Lets the board steer Ibex's datapath through an instruction with a memory operand.

The core's own register ports, adder and load-store unit do the work. The logic that would steer
them is missing, so such a core's energy is partly an estimate.
"""

import re
from collections.abc import Mapping

STEERS = "opgain_steers"
READS = ("opgain_steered_a", "opgain_steered_b")
WRITES, WRITTEN, VALUE = "opgain_steered_writes", "opgain_steered_written", "opgain_steered_value"
REQUESTS, STORES, SIZE = "opgain_steered_requests", "opgain_steered_stores", "opgain_steered_size"
DISPLACEMENT, STORED = "opgain_steered_displacement", "opgain_steered_stored"

INPUTS = {
    **dict.fromkeys((STEERS, WRITES, REQUESTS, STORES), 1),
    SIZE: 2,
    **dict.fromkeys((*READS, WRITTEN), 5),
    **dict.fromkeys((VALUE, DISPLACEMENT, STORED), 32),
}
SIZES = {1: 2, 2: 1, 4: 0}
"""The load-store unit's code for each number of bytes."""

_OVERRIDES = {
    "ibex_core.sv": [("rf_we_lsu", STEERS, "1'b0")],
    "ibex_id_stage.sv": [
        ("lsu_req_o", STEERS, REQUESTS),
        ("lsu_we_o", STEERS, STORES),
        ("lsu_type_o", STEERS, SIZE),
        ("lsu_wdata_o", f"{STEERS} && {STORES}", STORED),
        ("alu_operator_ex_o", STEERS, "ALU_ADD"),
        ("alu_operand_a_ex_o", STEERS, "rf_rdata_a_fwd"),
        ("alu_operand_b_ex_o", STEERS, DISPLACEMENT),
        ("rf_we_id_o", STEERS, WRITES),
    ],
    "opgain_instructions.sv": [
        ("register_a", STEERS, READS[0]),
        ("register_b", STEERS, READS[1]),
        ("result_register", STEERS, WRITTEN),
    ],
}


def steered(files: Mapping[str, str]) -> dict[str, str]:
    """The core's files, with a multiplexer on each signal that the board takes over."""
    found = dict(files)
    for name, overrides in _OVERRIDES.items():
        for signal, condition, value in overrides:
            assigned = rf"(\bassign {signal}\s*=)([^;]*);"
            found[name] = re.sub(assigned, rf"\1 {condition} ? {value} : (\2);", found[name])
    stage = found["ibex_id_stage.sv"]
    result = f"= {STEERS} ? {VALUE} : opgain_result;"
    return found | {"ibex_id_stage.sv": stage.replace("= opgain_result;", result)}
