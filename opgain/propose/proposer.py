"""From programs to a proposal and its folder."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from opgain.backends import get_backend
from opgain.base.errors import InputError, RunError
from opgain.experiment import Experiment, load_experiment
from opgain.hardware.synthesiser import Synthesiser
from opgain.model.results import OK, Run
from opgain.model.workload import Sources
from opgain.propose import output
from opgain.propose.candidates import Candidate, candidates
from opgain.propose.choice import LEAST_GAIN
from opgain.propose.experiment_file import FILE, ExperimentFile
from opgain.propose.folder import NAME, Named
from opgain.propose.limits import Clock, Limits, Wishes
from opgain.propose.places import places_in
from opgain.propose.profile import Profile, profile
from opgain.propose.proposal import Proposal, Step
from opgain.propose.search import Search, Workshop, functions_of, shapes_of
from opgain.propose.trials import Measurement, Trials
from opgain.runner.measure import worker_count
from opgain.runner.plan import Planner, Point, describe
from opgain.workloads import UserProgram

_OTHER_SEEDS = 3


def make_proposal(
    experiment: Experiment,
    folder: Path,
    wishes: Wishes = Wishes(),  # noqa: B008
    *,
    jobs: int | None = None,
    force: bool = False,
    tell: Callable[[str], None] = lambda text: None,
) -> Proposal:
    """The experiment has one point for each program. `tell` is told of each stage."""
    point = _checked_point(experiment)
    inputs = ExperimentFile(experiment, folder).inputs
    with output.held(folder, inputs, force), tempfile.TemporaryDirectory() as scratch:
        return _Proposer(experiment, point, folder, Path(scratch), jobs, tell).propose(wishes)


def _checked_point(experiment: Experiment) -> Point:
    """The first, whose machine all must have."""
    if any(plugin.name == NAME for plugin in experiment.plugins.added):
        raise InputError(f"An extension named {NAME} is loaded already; give that another name.")
    planner = Planner(experiment, get_backend("builtin"))
    first, *others = points = [planner.point(choice) for choice in planner.choices()]
    for point in points:
        name, accel = point.software.workload, point.software.params.get("accel")
        if not isinstance(point.launch.program, Sources):
            raise InputError(f"{name} is an ELF file, which cannot be rewritten; name its sources.")
        if accel != "none":
            raise InputError(
                f"A proposal starts from plain software, so {name} cannot have accel={accel}; "
                "leave that out."
            )
    if any(one.hardware.identity != first.hardware.identity for one in others):
        raise InputError("The programs have different machines; give them one, with -m and -s.")
    return first


def _same_on_every_seed(runs: Sequence[Run]) -> tuple[str, ...]:
    signs: dict[str, set[object]] = {}
    for run in runs:
        signs.setdefault(run.workload, set()).add((run.cycles, run.stdout, *run.written.values()))
    return tuple(sorted(name for name, seen in signs.items() if len(seen) == 1))


class _Proposer:
    def __init__(
        self,
        experiment: Experiment,
        point: Point,
        folder: Path,
        scratch: Path,
        jobs: int | None,
        tell: Callable[[str], None],
    ) -> None:
        self._experiment, self._point, self._folder = experiment, point, folder
        self._scratch, self._tell, self._jobs = scratch, tell, worker_count(jobs)
        self._machine = point.hardware.keys
        self._seed = int(next(iter(experiment.values("seed")), 1))
        self._others = tuple(range(self._seed + 1, self._seed + 1 + _OTHER_SEEDS))
        self._start_from(experiment)

    def _start_from(self, experiment: Experiment) -> None:
        self._file = ExperimentFile(experiment, self._folder)
        seeds = (self._seed, *self._others)
        self._trials = Trials(self._file, seeds, self._machine, self._scratch, self._jobs)

    def propose(self, wishes: Wishes) -> Proposal:
        Synthesiser.of(self._machine).cells  # noqa: B018  # a missing tool shows before the work
        limits = Limits.of(self._machine, wishes.memory)
        clock = Clock.of(self._machine, "core.mhz" in self._point.hardware.by_hand)
        self._tell("Profiling")
        baselines = self._baselines()
        profiled = profile(self._trials.experiment([self._seed]))
        self._trials.spare(profiled.idle)
        plugins = self._experiment.plugins
        shop = Workshop(self._machine, clock, plugins, self._trials, self._scratch, self._jobs)
        found = self._candidates(profiled, limits, wishes.instructions)
        search = Search(found, shop, wishes, self._seed, self._tell)
        chosen, named = self._finished(search.run(limits), shop, clock, wishes.budget)
        steps = tuple(self._steps(chosen, named, shop))
        self._write_files(bool(steps))
        self._tell("Running the experiment" + ", with the Verilog beside the C" * bool(steps))
        sweep = self._trials.run(load_experiment(self._folder / FILE))
        result = Measurement.of(sweep)
        if result.failures:
            raise RunError(f"{self._folder / FILE} fails. {result.failures[0]}")
        stated = {k: v[0] for k, v in self._experiment.grids[0].items() if "." in k}
        proposal = Proposal(
            steps,
            result,
            self._point.hardware.name + f" with {describe(stated)}" * bool(stated),
            limits,
            clock,
            wishes.budget,
            self._seed,
            self._others,
            _same_on_every_seed(baselines),
            profiled.unseen,
            (*search.warnings, *(sweep.warnings if steps else ())),
        )
        from opgain.propose.report import write_report  # slow to import

        write_report(self._folder, proposal, sweep.manifest)
        return proposal

    def _baselines(self) -> list[Run]:
        """A program given by its path may take its argument for something else than a seed."""
        runs = self._trials.baselines()
        programs = self._experiment.workloads
        unseeded = {
            name: replace(one, args=())
            for name, one in programs.items()
            if isinstance(one, UserProgram) and one.args is None
        }
        if (
            any(run.status != OK for run in runs)
            and unseeded
            and not self._experiment.values("seed")
        ):
            self._start_from(replace(self._experiment, workloads={**programs, **unseeded}))
            runs = self._trials.baselines()
        if failed := next((run for run in runs if run.status != OK), None):
            raise RunError(f"{failed.workload} fails as it is. {failed.status}")
        if idle := next((run for run in runs if not run.cycles), None):
            raise InputError(f"Region 0 of {idle.workload} is empty; mark the work to speed up.")
        return runs

    def _candidates(self, profiled: Profile, limits: Limits, count: int) -> list[Candidate]:
        blocks = profiled.blocks
        self._tell(f"Searching {len(blocks):,} block{'s' * (len(blocks) != 1)}")
        places = (one for k, block in enumerate(blocks) for one in places_in(block, k, limits))
        return candidates(places, limits, count, LEAST_GAIN)

    def _finished(
        self, chosen: list[Candidate], shop: Workshop, clock: Clock, budget: float | None
    ) -> tuple[list[Candidate], list[Named]]:
        """Writes the extension into the scratch folder, and holds it to its last synthesis."""
        remark = (
            f"Written by `opgain propose`. A latency is the cycles of {clock.period:.2f} ns that "
            f"cover the unit's path and {clock.margin:.1f} ns for its operands and write-back."
        )
        for count in range(len(chosen), 0, -1):
            self._tell("Synthesising the extension")
            shapes = shapes_of(chosen[:count])
            shutil.rmtree(self._scratch / NAME, ignore_errors=True)
            named = shop.write(self._scratch / NAME, shapes, remark)
            gates = sum(shop.built[shape].gates for shape in shapes)
            if (budget is None or gates <= budget) and shop.measure(shapes).is_sound:
                return chosen[:count], named
        return [], []

    def _steps(
        self, chosen: Sequence[Candidate], named: Sequence[Named], shop: Workshop
    ) -> Iterator[Step]:
        shapes = shapes_of(chosen)
        runs = [shop.measure(shapes[:count]).on(self._others) for count in range(len(shapes) + 1)]
        for count, (one, instruction) in enumerate(zip(chosen, named, strict=True)):
            hardware = shop.built[one.shape]
            yield Step(instruction, *hardware, functions_of(one), runs[count], runs[count + 1])

    def _write_files(self, has_extension: bool) -> None:
        output.clear(self._folder)
        if has_extension:
            shutil.copytree(self._scratch / NAME, self._folder / NAME)
        for name, content in self._file.inputs.items():
            (self._folder / name).write_bytes(content)
        text = self._file.text(self._others, has_extension)
        (self._folder / FILE).write_text(text, encoding="utf-8")
