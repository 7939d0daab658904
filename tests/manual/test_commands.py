"""The command lines that the pages show are ones that opgain takes. None of them is run."""

import re
import shlex
from functools import cache
from itertools import groupby, takewhile

import pytest
import typer
from support.markdown import code_blocks, pages, read

from opgain.cli import app
from opgain.cli.options import assignments
from opgain.experiment.catalogue import benchmarks
from opgain.model.machine import machine_keys, shipped_machines
from opgain.plugins import load_plugins, shipped_extensions
from opgain.studies import STUDIES

SEPARATORS = {"&&", "||", "|", ";", "(", ")"}
OWN_FILE = re.compile(r"(workload=)?[^=]*[./][^=]*")
OWN_KEY = re.compile(r"(units|extension|coprocessor)\.\w+\.")


def command_lines(text):
    """The words after `opgain` of each command in a shell's code block."""
    for block in code_blocks(text, ("sh", "console")):
        for line in block.replace("\\\n", " ").splitlines():
            if "opgain " not in line:
                continue
            lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            for _, group in groupby(lexer, SEPARATORS.__contains__):
                words = list(takewhile(lambda word: word[0] not in "<>", filter(None, group)))
                while words and re.fullmatch(r"\$|[A-Z_0-9]+=.*", words[0]):
                    del words[0]
                if words and words[0].rpartition("/")[2] == "opgain":
                    yield words[1:]


def parsed(words):
    """The values of the options, by the real parser."""
    command = typer.main.get_command(app)
    while words and hasattr(command, "list_commands") and not words[0].startswith("-"):
        command = command.get_command(typer.Context(command), words[0])
        assert command, f"there is no command {words[0]}"
        words = words[1:]
    try:
        return command.make_context("opgain", list(words)).params
    except typer.Exit:  # --help or --version
        return {}


@cache
def shipped():
    plugins = load_plugins(shipped_extensions().values())
    workloads = benchmarks(plugins)
    return machine_keys(plugins.keys()), workloads


def check(words):
    """A user's own files are not at hand, so what they may declare is taken on trust."""
    options = parsed(words)
    keys, workloads = shipped()
    has_own = options.get("extensions") or any(map(OWN_FILE.fullmatch, words))
    if (machine := options.get("machine")) and not machine.endswith(".toml"):
        assert machine in shipped_machines()
    for name, value in assignments(options.get("settings")).items():
        if name in keys and keys[name].kind != "file":
            keys[name].parse(value)
        else:
            assert name in keys or (has_own and OWN_KEY.match(name)), f"there is no key {name}"
    if words[0] == "reproduce":
        assert set(options["studies"] or ()) <= set(STUDIES)
    known = {key.name: key for one in workloads.values() for key in one.parameters}
    for name, value in assignments(options.get("params")).items():
        if not has_own and name != "workload":
            assert name in known, f"there is no parameter {name}"
            if "." not in value:
                known[name].parse(value)


@pytest.mark.parametrize("page", pages())
def test_opgain_takes_every_command_line(page):
    for words in command_lines(read(page)):
        print("opgain", shlex.join(words))
        check(words)


def test_commands_are_found_among_others():
    text = "```sh\nmake && A=1 opgain run kp \\\n  -m ibex > out  # why\nopgain list | less\n```"
    assert list(command_lines(text)) == [["run", "kp", "-m", "ibex"], ["list"]]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("walk kp", "no command"),
        ("run kp --fast", "No such option"),
        ("run kp -m pentium", "pentium"),
        ("run main.c -s core.wdth=2", "no key"),
        ("run kp -s core.width=9", "from 1 to 8"),
        ("run kp -p acel=mulgf", "no parameter"),
        ("run kp -p code=fast", "generic or tuned"),
        ("reproduce nothing", "nothing"),
    ],
)
def test_a_wrong_command_line_is_noticed(line, complaint):
    with pytest.raises(Exception, match=complaint):
        check(line.split())
