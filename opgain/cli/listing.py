"""opgain list, and the reference page that is made from the same declarations."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated

import typer

from opgain.base.keys import Key
from opgain.base.paths import data_path
from opgain.base.textfile import read_toml
from opgain.base.wording import listed
from opgain.cli import options
from opgain.cli.text import say, say_json, say_table
from opgain.experiment.catalogue import benchmarks
from opgain.model.columns import COLUMNS
from opgain.model.machine import load_machine, machine_keys, shipped_machines
from opgain.plugins import PluginSet, load_plugins, shipped_extensions

_Rows = Iterable[tuple[str, ...]]
_KEY_HEADER = ("name", "default", "values", "meaning")


@dataclass(frozen=True)
class _Topic:
    heading: str
    header: tuple[str, ...]
    rows: Callable[[PluginSet], _Rows]
    in_reference: bool = True


def _key_rows(keys: Iterable[Key]) -> _Rows:
    for key in keys:
        default = "" if key.default is None else key.format(key.default)
        yield key.name, default, key.allowed(), key.meaning


def _workloads(_: PluginSet) -> _Rows:
    return ((name, workload.summary) for name, workload in benchmarks().items())


def _params(plugins: PluginSet) -> _Rows:
    """Where benchmarks differ in a default, the commonest is shown, and then the others."""
    users: dict[str, dict[Key, list[str]]] = {}
    for name, workload in benchmarks(plugins).items():
        for key in workload.parameters:
            users.setdefault(key.name, {}).setdefault(key, []).append(name)
    for variants in users.values():
        usual, *others = sorted(variants, key=lambda key: -len(variants[key]))
        for name, default, values, meaning in _key_rows([usual]):
            for key in others:
                differences = [
                    *([f"default {key.default}"] if key.default != usual.default else []),
                    *([key.allowed()] if key.allowed() != values else []),
                ]
                if differences:
                    meaning += f". For {listed(variants[key], 'and')}: {'; '.join(differences)}"
            yield name, default, values, meaning


def _machines(plugins: PluginSet) -> _Rows:
    keys = machine_keys(plugins.keys())
    return ((name, load_machine(name, keys).description) for name in shipped_machines())


def _extensions(plugins: PluginSet) -> _Rows:
    shipped = load_plugins(shipped_extensions().values())
    everything = (*shipped.extensions, *plugins.extensions, *plugins.devices)
    return {plugin.name: plugin.summary for plugin in everything}.items()


def _experiments(_: PluginSet) -> _Rows:
    for path in sorted(data_path("configs", "experiments").glob("*.toml")):
        yield str(path), str(read_toml(path).get("title", ""))


def _columns(_: PluginSet) -> _Rows:
    return ((name, key.meaning) for name, key in COLUMNS.items())


_TOPICS = {
    "workloads": _Topic("Benchmarks", ("name", "what region 0 includes"), _workloads),
    "params": _Topic("Workload parameters", _KEY_HEADER, _params),
    "machines": _Topic("Machines", ("name", "description"), _machines, False),
    "keys": _Topic(
        "Machine keys", _KEY_HEADER, lambda loaded: _key_rows(machine_keys(loaded.keys()).values())
    ),
    "extensions": _Topic("Extensions and devices", ("name", "summary"), _extensions),
    "columns": _Topic("Columns of results.csv", ("name", "meaning"), _columns),
    "experiments": _Topic("Experiments to copy", ("file", "title"), _experiments, False),
}
_TOPIC = Key("The topic", "choice", None, "", choices=tuple(_TOPICS))


def list_(
    topic: Annotated[
        str | None,
        typer.Argument(
            metavar="[TOPIC]",
            help=f"One of {listed(_TOPICS)}; all if unset.",
            autocompletion=lambda: list(_TOPICS),
        ),
    ] = None,
    extensions: options.ExtensionOption = None,
    as_json: options.JsonOption = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the reference page.")] = False,
) -> None:
    """List the benchmarks, parameters, machines and machine keys."""
    plugins = load_plugins(extensions or ())
    names = [str(_TOPIC.parse(topic))] if topic else list(_TOPICS)
    topics = {name: _TOPICS[name] for name in names}
    if markdown:
        say(reference_page(plugins).removesuffix("\n"))
    elif as_json:
        say_json(
            {
                name: [dict(zip(one.header, row, strict=True)) for row in one.rows(plugins)]
                for name, one in topics.items()
            }
        )
    else:
        for number, one in enumerate(topics.values()):
            say("\n" * (number > 0) + one.heading)
            _show(one.header, one.rows(plugins))


def _show(header: tuple[str, ...], rows: _Rows) -> None:
    if header != _KEY_HEADER:
        say_table((), (("", *row) for row in rows), "<<<")
        return
    for name, default, values, meaning in rows:
        say(f"  {name}{f' = {default}' if default else ''}  ({values})\n      {meaning}")


def reference_page(plugins: PluginSet) -> str:
    lines = [
        "# Reference",
        "",
        "`opgain list --markdown` prints this page.",
        "Set a parameter with `-p NAME=VALUE` and a machine key with `-s KEY=VALUE`.",
        "The keys' defaults are those of the machine `xscale`.",
        "A plain range, such as 1 to 8, is of whole numbers.",
        "`opgain list keys --extension DIR` adds the keys that an extension brings.",
    ]
    for topic in _TOPICS.values():
        if topic.in_reference:
            lines += ["", f"## {topic.heading}", ""]
            lines.append(_markdown_row(word.capitalize() for word in topic.header))
            lines.append("|---" * len(topic.header) + "|")
            lines += [_markdown_row((f"`{name}`", *rest)) for name, *rest in topic.rows(plugins)]
    return "\n".join(lines) + "\n"


def _markdown_row(cells: Iterable[str]) -> str:
    shortened = (cell.removeprefix("a whole number from ") for cell in cells)
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in shortened) + " |"
