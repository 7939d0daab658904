import codecs
import copy
import json
import random
import shutil
import tomllib

import pytest
from support.plugins import MIX, PROBE, write_extension

from opgain.base.errors import InputError
from opgain.plugins import load_plugins
from opgain.plugins.scaffold import TEMPLATES, new_plugin

EXAMPLES = {"instruction": "extension.toml", "device": "device.toml"}


def example(tmp_path, kind):
    return shutil.copytree(TEMPLATES / kind, tmp_path / "mön dossier") / EXAMPLES[kind]


def loaded(file):
    return load_plugins([file]).added[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('unit = "alu"', 'unit = "fpu"', r"unit must be alu, mul or poly_mul, or have a \[units"),
        ('unit = "alu"', 'unit = "mem"', "unit must be"),
        (
            "[[instruction]]",
            "[units.idle]\n[[instruction]]",
            "no instruction runs on the unit idle",
        ),
        ("[[instruction]]", "[units.alu]\n[[instruction]]", "every machine has the unit alu"),
        ("[[instruction]]", "[units.x]\nlatency = 0\n[[instruction]]", "latency must be .* 1 to"),
        ("[[instruction]]", "format = 2\nnovelty = 1\n[[instruction]]", "update opgain"),
        ("[[instruction]]", 'name = "a b"\n[[instruction]]', "name must be"),
        ("[[instruction]]", 'name = "mulgf"\nsources = "mix.c"\n[[instruction]]', "already used"),
        ("[[instruction]]", 'sources = "gone.c"\n[[instruction]]', r"gone\.c does not exist"),
        ("[[instruction]]", 'state = ["a[64]", "b"]\n[[instruction]]', "the most is 64"),
        ("[[instruction]]", "constants.k = 1.5\n[[instruction]]", "k needs a default.*whole"),
        ("[[instruction]]", "constants.k = {default=9, high=8}\n[[instruction]]", "at most 8"),
        ("reads", "raeds", "no key 'raeds'. Did you mean 'reads'"),
        ('["Rn", "Rm"]', '["Rn"]', "add Rm to reads"),
        ('["Rn", "Rm"]', '["Rn", "Rm", "Rs"]', "reads names 'Rs'"),
        ('["Rd"]', '["Rd", "Rn", "Rm"]', "3 registers that it writes; the most is 2"),
        ('"Rm"]\nwrites = ["Rd"]', '"Rm", "Rd"]', "it writes nothing"),
        ("mix Rd", "mul Rd", "would hide ARM's mul"),
        ("mix Rd", "mulgfeq Rd", "mnemonic mulgfeq is already used"),
        ("mix Rd", "while Rd", "reserved in C"),
        ("mix Rd", r"x\");system(\"id Rd", "the mnemonic must be"),
        (MIX, MIX + MIX, "mnemonic mix is already used"),
        (MIX, "", r"\[\[instruction\]\] tables"),
    ],
)
def test_a_bad_description_is_refused_by_name(tmp_path, old, new, message):
    folder = write_extension(tmp_path / "mix", MIX.replace(old, new))
    with pytest.raises(InputError, match=rf"extension\.toml: .*{message}"):
        load_plugins([folder])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("base = 0xd00f0000", "belongs to the device probe"),
        ("base = 0xd0800004", "multiple of 0x10000"),
        ("base = 0x8000", "from 0xd0000000 to 0xd0ff0000"),
        ("keys.size = { meaning = 'x' }", "give it a default or a kind"),
        ("keys.mode = { default = 'c', choices = ['a', 'b'] }", "default must be a or b"),
        ("keys.rom = { kind = 'file', default = 'gone.txt' }", "the path of a file"),
    ],
)
def test_a_bad_device_is_refused_by_name(tmp_path, line, message):
    (tmp_path / "device.toml").write_text(f"name = 'mine'\n{line}")
    (tmp_path / "mine.cpp").touch()
    with pytest.raises(InputError, match=rf"device\.toml: .*{message}"):
        load_plugins([PROBE, tmp_path])


def test_a_folder_without_a_description_lists_what_is_shipped(tmp_path):
    with pytest.raises(InputError, match=r"no extension\.toml or device\.toml.*crc32"):
        load_plugins([tmp_path])


def test_hidden_words_are_limited_over_all_extensions(tmp_path):
    state = 'state = ["a[15]", "b"]\n'
    folders = [
        write_extension(tmp_path / f"op{i}", state + MIX.replace("mix", f"op{i}")) for i in range(5)
    ]
    assert len(load_plugins(folders[:4] * 2).added) == 4
    with pytest.raises(InputError, match="80 hidden words"):
        load_plugins(folders)


@pytest.mark.parametrize("kind", EXAMPLES)
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("default = 1", 'DEFAULT = " 1"').encode(),
        lambda text: (
            text.replace("high = 32", "High = '0x20'").replace("= 900", '= "900"').encode()
        ),
        lambda text: (
            text.replace('"myinsn Rd', '"MYINSN{cond}  Rd').replace('"Rn"', '"rn"').encode()
        ),
        lambda text: text.replace("[[instruction]]", "[Instruction]").encode(),
    ],
)
def test_a_description_is_read_as_people_write_it(tmp_path, kind, resave):
    file = example(tmp_path, kind)
    clean = loaded(file)
    file.write_bytes(resave(file.read_text()))
    assert loaded(file) == clean


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {as_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


ODD_VALUES = [
    *(
        0,
        -1,
        33,
        2**63 - 1,
        1.5,
        float("nan"),
        float("inf"),
        True,
        [],
        {},
        [[]],
        [{}],
        [1],
        {"a": 1},
    ),
    *(
        "",
        " ",
        "\0",
        "é",
        "Rd",
        "total",
        "cond",
        "#",
        "x" * 5000,
        "9" * 5000,
        "../..",
        "~no",
        "1e999",
    ),
]
ODD_KEYS = ["pattern", "kind", "choices", "low", "default", "base", "include", "", "a.b", "NAME"]


def mutate(table, draw):
    owner, key = draw.choice(list(places(table)))
    value, step = owner[key], draw.random()
    if step < 0.15:
        del owner[key]
    elif step < 0.3 and isinstance(owner, dict):
        owner[draw.choice(ODD_KEYS)] = copy.deepcopy(draw.choice([*ODD_VALUES, "file", "number"]))
    elif step < 0.6 and isinstance(value, str) and value:
        at = draw.randrange(len(value))
        owner[key] = value[:at] + draw.choice(["", *'01x ,#_{"\n']) + value[at + 1 :]
    else:
        owner[key] = copy.deepcopy(draw.choice(ODD_VALUES))


@pytest.mark.parametrize("kind", EXAMPLES)
def test_fuzzed_descriptions_load_or_get_one_line(tmp_path, kind):
    file = example(tmp_path, kind)
    seed = tomllib.loads(file.read_text().replace("# pattern", "pattern").replace("# base", "base"))
    draw, refusals = random.Random(kind), []
    for _ in range(300):
        table = copy.deepcopy(seed)
        for _ in range(draw.randint(1, 2)):
            mutate(table, draw)
        file.write_text("".join(f"{json.dumps(k)} = {as_toml(v)}\n" for k, v in table.items()))
        try:
            plugins = load_plugins([file])
            plugins.intrinsics(), plugins.assembler_macros(False), plugins.keys()
        except InputError as error:
            refusals.append(str(error))
    assert 150 < len(refusals) < 290
    assert [text for text in refusals if "\n" in text or not text.startswith(str(file))] == []


@pytest.mark.parametrize("name", ["add", "mulgf", "int", "2x", "a b", "benchmark", "alu"])
def test_a_scaffold_with_a_bad_name_leaves_nothing(tmp_path, name):
    with pytest.raises(InputError, match="name"):
        new_plugin(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_a_scaffold_overwrites_nothing(tmp_path):
    folder = write_extension(tmp_path / "mix")
    with pytest.raises(InputError, match="not empty"):
        new_plugin(folder)
    assert (folder / "extension.toml").read_text() == MIX
