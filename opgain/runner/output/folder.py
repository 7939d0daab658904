"""Writes an output folder so that it is never half old and half new, nor anyone else's."""

import errno
import fcntl
import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from opgain_analysis.errors import ReportError
from opgain_analysis.tables import MANIFEST, read_manifest

from opgain.base.errors import InputError, RunError
from opgain.runner.output.tables import TABLES
from opgain.runner.output.written import Written

_DRAFT = ".draft"
_PREVIOUS = "previous"
_FILES = (*(f"{name}.csv" for name in TABLES), "report.html", "report.json")
_NAMES = (MANIFEST, *_FILES, "claims.csv", "files", "figures", "tables", _PREVIOUS)
"""What opgain puts into an output folder. Anything else there is left alone."""


@contextmanager
def claimed(folder: Path, experiment: str, backend: str, force: bool) -> Iterator[None]:
    """Holds the folder for one sweep. Refuses it before anything runs, rather than afterwards."""
    existed = os.path.exists(folder)  # noqa: PTH110
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        reason = "it is a file" if error.errno == errno.EEXIST else error.strerror
        raise InputError(f"{folder}: cannot be the output folder ({reason}).") from None
    try:
        _lock(folder, descriptor)
        if not os.access(folder, os.W_OK):
            raise InputError(f"{folder}: cannot be written; choose another folder with -o.")
        if not force and (owner := _other_owner(folder, experiment, backend)):
            raise InputError(
                f"{folder}: holds {owner}; choose another folder with -o, or add --force."
            )
        try:
            yield
        except BaseException:
            if not existed:
                with suppress(OSError):
                    folder.rmdir()
            raise
    finally:
        os.close(descriptor)


def _lock(folder: Path, descriptor: int) -> None:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"{folder}: another sweep is writing here; wait, or use -o.") from None
    except OSError:
        pass  # some network file systems have no locks


def _other_owner(folder: Path, experiment: str, backend: str) -> str | None:
    """What the folder holds, if that is not an earlier run of this experiment."""
    taken = [name for name in _NAMES if (folder / name).exists()]
    if not taken:
        return None
    try:
        manifest = read_manifest(folder)
        theirs = manifest["experiment"]["name"], manifest["backend"]["name"]
    except (ReportError, KeyError, TypeError):
        return f"other results ({', '.join(taken)})"
    if theirs == (experiment, backend):
        return None
    return f"the results of the experiment '{theirs[0]}' on the back end {theirs[1]}"


def write_folder(folder: Path, tables: Written, manifest: object) -> None:
    """Drafts everything first, so that on a full disk the earlier results stay whole."""
    draft = folder / _DRAFT
    try:
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        _write_draft(draft, tables, manifest)
        _keep_previous(folder, draft)
        _remove_earlier(folder)
        # The manifest leads, since it is what lets a rerun have the folder.
        for path in sorted(draft.iterdir(), key=lambda path: path.name != MANIFEST):
            if path.is_dir():
                shutil.copytree(
                    path, folder / path.name, dirs_exist_ok=True, copy_function=os.replace
                )
            else:
                path.replace(folder / path.name)
    except OSError as error:
        raise RunError(
            f"{folder}: cannot write the results ({error.strerror or error}); make room or choose "
            "another folder with -o, and run the sweep again. Stored points are not repeated."
        ) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _write_draft(draft: Path, tables: Written, manifest: object) -> None:
    (draft / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n")
    for name in tables.names:
        with (draft / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            shutil.copyfileobj(tables.open(name), file)
    for run, name, packed in tables.files:
        path = draft / "files" / str(run) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(zlib.decompress(packed))


def _keep_previous(folder: Path, draft: Path) -> None:
    """Tables of other points than the new ones, as before an edit, move aside and are not lost."""
    previous = folder / _PREVIOUS
    with suppress(ReportError, KeyError, TypeError, AttributeError):
        old, new = (read_manifest(place)["experiment"] for place in (folder, draft))
        home = old.get("folder")
        # Every design has an `experiment.toml`, and each of those keeps its own last tables.
        if home and home != new["folder"]:
            previous /= f"from-{Path(home).name}"
        elif old["definition"] == new["definition"]:
            return
    tables = [f"{name}.csv" for name in TABLES]
    if any((folder / name).exists() for name in tables):
        previous.mkdir(parents=True, exist_ok=True)
        for name in (MANIFEST, *tables):
            (previous / name).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copy(folder / MANIFEST, previous)
        for name in tables:
            with suppress(FileNotFoundError):
                (folder / name).replace(previous / name)


def remove_stale_figures(folder: Path) -> None:
    """If no new report was written, removes what an earlier one drew, and nothing of the user's."""
    if (folder / "figures").is_dir() and not (folder / "report.html").exists():
        from opgain_analysis.figures import refresh

        with suppress(OSError):
            refresh([], folder / "figures")


def report_tables(folder: Path) -> list[Path]:
    """The files that an earlier report put into `tables/`."""
    tables = list(folder.glob("tables/*.csv"))
    return [
        *tables,
        *(path.with_suffix(".tex") for path in tables),
        *folder.glob("tables/claims-*.tex"),
    ]


def _remove_earlier(folder: Path) -> None:
    """An old report beside new tables would pass for a new one."""
    stale = [folder / name for name in _FILES]
    if (folder / MANIFEST).exists():
        stale += report_tables(folder)
        for place in folder.glob("files/*"):
            if place.name.isdecimal():
                shutil.rmtree(place, ignore_errors=True)
    for path in stale:
        path.unlink(missing_ok=True)
