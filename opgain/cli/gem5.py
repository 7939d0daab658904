"""`opgain gem5`: patch gem5, hand it a run, and compare it with the built-in simulator."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgain.base.errors import InputError
from opgain.cli import options
from opgain.cli.point import PointOptions, takes_a_point
from opgain.cli.programs import WithArguments
from opgain.cli.text import say, say_table

if TYPE_CHECKING:
    from opgain.agreement import Agreement

app = typer.Typer(help="Work with your own copy of gem5.", no_args_is_help=True)

_POINTS_SHOWN = 200
_COMPARISON_FILES = ("comparison.csv", "builtin.csv", "gem5.csv", "figures", "report.html")


@app.command()
def patch(
    tree: Annotated[Path, typer.Argument(metavar="DIR", help="The top of gem5's source tree.")],
    undo: Annotated[bool, typer.Option("--undo", help="Take the patches out again.")] = False,
) -> None:
    """Patch a gem5 v24.0.0.1 tree for extensions and devices, all or nothing."""
    from opgain.toolchain.patching import load_patches

    patches = load_patches("gem5-patches")
    if undo:
        had_any = patches.undo(tree)
        say(f"{tree} is as it was before." if had_any else f"{tree} is not patched.")
    elif patches.apply(tree):
        say(f"{tree} is patched. Build it for ARM, and set OPGAIN_GEM5 to the binary.")
    else:
        say(f"{tree} is already patched.")


@app.command(cls=WithArguments)
@takes_a_point
def export(
    point: PointOptions,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder.")],
) -> None:
    """Write one run's files, and print the command that runs them in gem5 without opgain."""
    from opgain.backends.gem5.backend import export_job
    from opgain.base.paths import data_path
    from opgain.runner.one_run import measure_point, plan_job, single_point

    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} exists and is not an empty folder; choose another with -o.")
    experiment = single_point(**point)
    # Only a run tells which design a program uses, and so the clock and latencies that are unset.
    job = plan_job(experiment, "gem5", measured=measure_point(experiment, "builtin"))
    output.mkdir(parents=True, exist_ok=True)
    arguments = [str(data_path("configs", "gem5", "run.py")), *export_job(job, output)]
    say(f'cd {shlex.quote(str(output))} && "$OPGAIN_GEM5" {shlex.join(arguments)}')


@app.command()
def compare(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[EXPERIMENT.toml]", help="Without one, the frozen programs."),
    ] = None,
    output: options.OutputOption = None,
    jobs: options.JobsOption = None,
    machine: options.MachineOption = None,
    settings: options.SetOption = None,
    params: options.ParamOption = None,
    extensions: options.ExtensionOption = None,
    recorded: Annotated[
        bool, typer.Option("--recorded", help="Use the shipped measurements in place of gem5.")
    ] = False,
    force: options.ForceOption = False,
) -> None:
    """Run an experiment on the built-in simulator and on gem5, and compare their cycles.

    The output folder is runs/gem5-compare unless -o says otherwise.
    """
    from opgain import agreement
    from opgain.experiment import load_experiment

    is_frozen = not (file or machine or settings or params or extensions)
    if recorded and not is_frozen:
        raise InputError("--recorded is for the frozen programs as they are; drop it to run gem5.")
    folder = output or Path("runs", "gem5-compare")
    _check_folder(folder, force)
    if recorded:
        found = agreement.compare_with_recorded(jobs=jobs, progress=True)
    else:
        loaded = [load_experiment(file, extensions=extensions or ())] if file else None
        experiments = [
            experiment.override(
                machine=machine,
                settings=options.assignments(settings),
                params=options.assignments(params),
            )
            for experiment in loaded or agreement.frozen_experiments()
        ]
        found = agreement.compare_backends(experiments, jobs=jobs, progress=True)

    _show_points(found, folder)
    chapter = agreement.agreement_chapter(found)
    for finding in chapter.findings:
        say(finding.text)
    for warning in chapter.warnings:
        say(warning, error=True)
    folder.mkdir(parents=True, exist_ok=True)
    say(str(agreement.write_agreement(found, folder)))
    if is_frozen and not recorded:
        agreement.write_hashes(folder)
    raise typer.Exit(1 if found.failures else 0)


def _check_folder(folder: Path, force: bool) -> None:
    """Before the runs, which may take hours."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: cannot be the output folder (it is a file).")
    is_taken = any((folder / name).exists() for name in _COMPARISON_FILES)
    if is_taken and not force and not (folder / "comparison.csv").exists():
        raise InputError(
            f"{folder}: holds other results; choose another folder with -o, or add --force."
        )


def _show_points(found: "Agreement", folder: Path) -> None:
    compared = found.points.dropna(subset="cycles_error")
    columns = ["point", "builtin_cycles", "gem5_cycles", "cycles_error"]
    rows = compared[columns].head(_POINTS_SHOWN).to_numpy()
    say_table(
        ["point", "built-in", "gem5", "error"],
        [(point, int(ours), int(theirs), f"{error:+.1f}%") for point, ours, theirs, error in rows],
    )
    if len(compared) > len(rows):
        say(f"and {len(compared) - len(rows):,} more, in {folder / 'comparison.csv'}")
