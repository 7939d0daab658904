"""Measures the gate-level simulator on Ibex, in timed cycles per host CPU-second.

python bench/gate_speed.py

The time is all that a core's energy takes once it is synthesised: the program's own runs, the
memories around the netlist, and the pricing. The windows are long, so that those count for little.
"""

import time

from opgain.accelerators.registry import shipped_plugins
from opgain.cli.text import say, say_table
from opgain.devices.in_core.energy.design import core_design
from opgain.devices.in_core.energy.measure import Plan, measure_core
from opgain.hardware.synthesiser import Synthesiser
from opgain.runner.one_run import plan_job, single_point

SUITE = {
    "kp": ("kp", {}),
    "kp, tuned": ("kp", {"code": "tuned"}),
}
PLAN = Plan(window=1024, windows=16, most_windows=16, whole=0)
REPEATS = 3


def main() -> None:
    rows = []
    for name, (workload, params) in SUITE.items():
        job = plan_job(single_point(workload, machine="ibex", params=params))
        design = core_design([], shipped_plugins(), job.machine, {})
        core, seconds = design.measured(Synthesiser.of(job.machine)), []
        for _ in range(REPEATS):
            started = time.process_time()
            energy = measure_core(core, job, clock_gating=True, plan=PLAN)
            seconds.append(time.process_time() - started)
        cycles, picojoules = energy.simulated_cycles, energy.picojoules / energy.cycles
        rows.append((name, cycles, round(picojoules), round(cycles / min(seconds))))
    say(f"Ibex, of {core.circuit.cells:,} cells; the best of {REPEATS}")
    say_table(("program", "timed cycles", "pJ in a cycle", "cycles per CPU-second"), rows)


if __name__ == "__main__":
    main()
