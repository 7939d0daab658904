"""One gem5 process for each job."""

import functools
import hashlib
import json
import runpy
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from opgain.backends.gem5 import binary
from opgain.base.errors import ImpossibleError, OpgainError
from opgain.base.paths import data_path
from opgain.model.design_keys import HANDSHAKE_LIMIT
from opgain.model.job import Job, Machine, Outcome


class Gem5Backend:
    name = "gem5"
    default_machine = "gem5"
    batch_size = 1
    has_real_core = False
    gives_energy = False

    def identity(self) -> str:
        digest = hashlib.sha256(binary.checked_digest(binary.find_gem5()).encode())
        for folder in (data_path("configs", "gem5"), Path(__file__).parent):
            for source in sorted(folder.glob("*.py")):
                digest.update(source.read_bytes())
        return f"gem5-{digest.hexdigest()}"

    def check(self, machine: Machine) -> None:
        if refusal := next(_limits()["refusals"](machine), None):
            raise ImpossibleError(refusal)

    def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        outcomes = []
        for job in jobs:
            try:
                with tempfile.TemporaryDirectory(prefix="opgain-gem5-") as folder:
                    outcomes.append(self._run(job, Path(folder)))
            except OpgainError as error:
                outcomes.append(Outcome(str(error)))
            except OSError as error:
                outcomes.append(Outcome(f"gem5 cannot be run: {error.strerror}."))
        return outcomes

    def heartbeat(self) -> int | None:
        """gem5 itself notices a core that commits nothing, but not a plug-in that never returns."""
        return None

    def _run(self, job: Job, folder: Path) -> Outcome:
        from opgain.backends.gem5.report import read_outcome
        from opgain.targets.elf import read_program
        from opgain.targets.names import shown_functions

        self.check(job.machine)
        if refusal := _refusal_of_clocked(job):
            return refusal
        program = read_program(job.elf, isa=str(job.machine["core.isa"]))
        if job.profile:
            program = replace(program, functions=shown_functions(job.elf))
        # Named files keep the program's output apart from gem5's own.
        streams = ["--stdout", str(folder / "stdout"), "--stderr", str(folder / "stderr")]
        done = subprocess.run(
            [
                *binary.command(binary.find_gem5(), "run.py", folder),
                *streams,
                *export_job(job, folder),
            ],
            cwd=folder,
            env=binary.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=False,
        )
        outcome = read_outcome(folder, program, job.profile)
        return outcome or Outcome(binary.explain_exit(done.returncode, done.stdout))


def _refusal_of_clocked(job: Job) -> Outcome | None:
    """gem5 runs each clocked instruction on a module that has just been reset.

    A run in program order on the built-in simulator shows whether that changes any answer.
    """
    if not any(HANDSHAKE_LIMIT in plugin.parameters for plugin in job.plugins):
        return None
    from opgain.backends.builtin import BuiltinBackend

    times = (key.split(".") for key, value in job.machine.items() if value != 1)
    slow = {words[1] for words in times if words[0] == "units" and words[2] != "count"}
    more = {"opgain_slow_units_of_gem5": " ".join(sorted(slow))}
    plugins = tuple(
        replace(one, parameters={**one.parameters, **more})
        if HANDSHAKE_LIMIT in one.parameters
        else one
        for one in job.plugins
    )
    (outcome,) = BuiltinBackend().run([replace(job, plugins=plugins, profile=False)])
    return outcome if outcome.error else None


def export_job(job: Job, folder: Path) -> list[str]:
    """Writes the job's files, and returns the arguments with which `run.py` runs it from there."""
    from opgain.targets.elf import with_every_segment

    (folder / "machine.json").write_text(json.dumps(dict(job.machine), indent=1) + "\n")
    (folder / "program.elf").write_bytes(with_every_segment(job.elf, str(job.machine["core.isa"])))
    (folder / "input").write_bytes(job.stdin)
    arguments = ["--stdin", "input", "--instruction-limit", str(job.instruction_limit)]
    arguments += ["--patches", binary.patches_digest()]
    for number, content in enumerate(job.files.values()):
        (folder / f"file-{number}").write_bytes(content)
    if job.files:
        names = {name: f"file-{number}" for number, name in enumerate(job.files)}
        (folder / "files.json").write_text(json.dumps(names, indent=1) + "\n")
        arguments += ["--files", "files.json"]
    if (job.stack_bytes, job.heap_bytes) != (Job.stack_bytes, Job.heap_bytes):
        arguments += ["--stack", str(job.stack_bytes), "--heap", str(job.heap_bytes)]
    for plugin in job.plugins:
        stem = f"plugin-{plugin.name}"
        (folder / f"{stem}.so").write_bytes(plugin.library)
        (folder / f"{stem}.json").write_text(json.dumps(dict(plugin.parameters), indent=1) + "\n")
        arguments += ["--plugin", f"{stem}.so"]
    return [*arguments, "machine.json", "program.elf", *job.args]


def reads_key(key: str) -> bool:
    """Whether a machine's key can decide gem5's results, and not only whether it is refused."""
    return bool(_limits()["is_read"](key))


def model_digests() -> dict[str, str]:
    """The SHA-256 of each part of opgain that decides what gem5 makes of a job."""
    scripts = data_path("configs", "gem5")
    # Those left out decide whether a job runs, and not how.
    parts = {
        f"configs/gem5/{script.name}": script.read_bytes()
        for script in sorted(scripts.glob("*.py"))
        if script.name not in ("limits.py", "probe.py")
    }
    parts["OP_CLASSES of configs/gem5/limits.py"] = repr(_limits()["OP_CLASSES"]).encode()
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in parts.items()}
    return {"gem5-patches with include/opgain/*.h": binary.patches_digest(), **digests}


@functools.cache
def _limits() -> dict[str, Any]:
    """The rules are the configuration script's, so that they hold for its direct users too."""
    return runpy.run_path(str(data_path("configs", "gem5", "limits.py")))
