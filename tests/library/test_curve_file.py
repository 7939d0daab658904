"""Users' curve files: as people save them, wrong in each way, and mangled at random."""

import random
import re
from dataclasses import replace

import pytest
from support.curves import ecs_text, openssl_curve, tiny_curve
from support.host import verdict_on_host

import opgain
from opgain.base.errors import ImpossibleError, InputError
from opgain.base.paths import data_path
from opgain.curves.reference.field import BinaryField
from opgain.curves.reference.standard_curves import STANDARD_CURVES
from opgain.curves.suite.curve_file import read_curve
from opgain.curves.suite.weierstrass import WEIERSTRASS

MANUAL = data_path("docs", "benchmarks.md").read_text()
ECS, TOML = (re.search(f"```{form}\n(.*?)```", MANUAL, re.DOTALL)[1] for form in ("ecs", "toml"))
B163 = STANDARD_CURVES["B-163"]
P192 = "192\n" + "F" * 31 + "E" + "F" * 16 + "\n-3\n6421\nFF31\n188D\n0719\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="my cürve.ecs"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_curve(path)

    return read


def with_lines(**changes):
    names = ("m", "a", "b", "order", "x", "y", "k3", "k2", "k1")
    lines = dict(zip(names, ecs_text(B163).split(), strict=True)) | changes
    return "\n".join(map(str, lines.values()))


def each_hex(change, text):
    return re.sub(r"\b[0-9A-Fa-f]{20,}\b", lambda digits: change(digits[0]), text)


def grouped(separator):
    return lambda digits: separator.join(re.findall(".{1,8}", digits))


AS_SAVED = {
    "clean": str,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\t\n"),
    "no last line end": str.strip,
    "indented": lambda text: text.replace("\n", "  \n  "),
    "comments": lambda text: "# m = 131, from SEC 2\n" + text.replace("\n", " # é\n"),
    "lower case": str.lower,
    "upper case": str.upper,
    "0x": lambda text: each_hex(lambda digits: "0x" + digits, text),
    "0X and zeros": lambda text: each_hex(lambda digits: "0X000" + digits, text),
    "spaces": lambda text: each_hex(grouped(" "), text),
    "0x and spaces": lambda text: each_hex(lambda digits: "0x " + grouped(" ")(digits), text),
    "no-break spaces": lambda text: each_hex(grouped("\xa0"), text),
    "colons": lambda text: each_hex(grouped(":"), text),
}


@pytest.mark.parametrize("save", AS_SAVED.values(), ids=AS_SAVED)
@pytest.mark.parametrize(("text", "name"), [(ECS, "c.ecs"), (TOML, "c.TOML"), (TOML, "c.txt")])
def test_the_manuals_examples_as_people_save_them(read, save, text, name):
    assert read(save(text), name) == replace(openssl_curve("sect131r1"), name=name)


@pytest.mark.parametrize(
    "text",
    [
        TOML.replace("131\n", '"131"\n').replace("[8, 3, 2]", '["2", 3, 8]'),
        TOML.replace("[8, 3, 2]", "[131, 8, 3, 2, 0]").replace("format = 1\n", ""),
        re.sub(r'"(\w+)"', r"0x\1", TOML),
    ],
)
def test_other_ways_to_write_the_toml(read, text):
    assert read(text, "c.toml") == read(TOML, "c.toml")


def test_a_trinomial(read):
    curve = STANDARD_CURVES["K-233"]
    assert ecs_text(curve).endswith("\n74\n0\n0\n")
    assert read(ecs_text(curve), "K-233") == curve


REFUSED = {
    "is reducible": with_lines(k1=2),
    "not on the curve": with_lines(y=f"{B163.base[1] ^ 1:x}"),
    "order is wrong: the base point does not": with_lines(order=f"{B163.order + 2:x}"),
    "order is wrong: it is a multiple": with_lines(order=f"{B163.order * 2:x}"),
    "order is wrong": with_lines(order=0),
    "order is wrong:": with_lines(order="f" * 100_000),
    "supersingular": with_lines(m=-163),
    "seven lines of a prime-curve file": P192,
    "has 0 lines": "",
    "has 8 lines": with_lines(k1=""),
    "has 10 lines": with_lines(cofactor=2),
    "from 2 to 571, not 572": with_lines(m=572),
    "line 1 .m. must be a whole number": with_lines(m="9" * 5000),
    "line 3 .b. must be a number in hex": with_lines(b="20A6O1"),
    "line 2 .a. must be a number in hex, without a sign": with_lines(a=-3),
    "singular": with_lines(b=0),
    "x has 164 bits": with_lines(x="8" + "0" * 40),
    "one middle exponent or three": with_lines(k1=0),
    "three different ones": with_lines(k1=6),
    "from 1 to 162": with_lines(k3=200),
    "not a text file": b"163\0\1\2\n",
    "larger than the limit": "\n" * 2**21,
    "lines where": "\n" * 2**20,
    "must also give order": re.sub("order.*", "", TOML),
    "Did you mean 'exponents'": TOML.replace("exponents", "exponent"),
    "format 1 alone": TOML.replace("format = 1", "format = 2"),
    "m must be a whole number": TOML.replace("m = 131", "m = true"),
    "a must be a number in hex": re.sub("\na = .*", f"\na = [0x{'f' * 9000}]", TOML),
    "not valid TOML": TOML.replace('"', ""),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_by_name(read, cause):
    with pytest.raises(InputError, match=f"my cürve.ecs: .*{cause}") as refusal:
        read(REFUSED[cause])
    assert len(str(refusal.value)) < 500


@pytest.mark.parametrize(("text", "name"), [(ECS, "c.ecs"), (TOML, "c.toml")])
def test_a_mangled_file_is_the_same_curve_or_is_refused(read, text, name):
    rng = random.Random(1)
    pieces = [*'0123456789afx-+"[]=,.#_ \n\r\0', "\ufeff", "٣", "²", "1e9", "9" * 5000, "true", ""]
    original, refused = read(text, name), 0
    for _ in range(600):
        mangled = text
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(mangled) + 1)
            end = start + rng.choice((0, 1, 1, 40))
            mangled = mangled[:start] + rng.choice(pieces) + mangled[end:]
        try:
            assert read(mangled, name) == original, mangled
        except InputError:
            refused += 1
    assert 300 < refused < 600


OTHER_CURVES = {
    "even m": lambda: openssl_curve("c2pnb176v1"),
    "a = 0, even m": lambda: openssl_curve("c2pnb208w1"),
    "large a, trinomial": lambda: openssl_curve("c2tnb191v1"),
    "order 11": lambda: prime_part(tiny_curve(BinaryField(5, (2,)), 1, 1)[0], 11),
}


def prime_part(curve, prime):
    return replace(curve, base=curve.multiply(curve.order // prime, curve.base), order=prime)


@pytest.mark.parametrize("make", OTHER_CURVES.values(), ids=OTHER_CURVES)
def test_every_benchmark_runs_on_a_users_curve(tmp_path, make):
    (tmp_path / "c.ecs").write_text(ecs_text(make()))
    for benchmark in WEIERSTRASS.benchmarks:
        verdict = verdict_on_host(benchmark, curve=str(tmp_path / "c.ecs"), method="wnaf", warmup=1)
        assert verdict.verified, (benchmark, verdict.reason)


def test_a_composite_order_serves_all_but_ecdsa(tmp_path):
    curve, _ = tiny_curve(BinaryField(4, (1,)), 9, 7)
    (tmp_path / "c.ecs").write_text(ecs_text(curve))
    for seed in range(8):
        for benchmark in ("kp", "ecdh", "elgamal-encrypt", "elgamal-decrypt"):
            assert verdict_on_host(benchmark, curve=str(tmp_path / "c.ecs"), seed=seed).verified
    with pytest.raises(ImpossibleError, match="prime order"):
        verdict_on_host("ecdsa-sign", curve=str(tmp_path / "c.ecs"))


def test_a_file_runs_like_the_built_in_curve_until_it_is_edited(tmp_path):
    path = tmp_path / "my curve.ecs"
    for name in ("B-163", "K-163"):
        path.write_text(ecs_text(STANDARD_CURVES[name]))
        from_file, built_in = (opgain.run("kp", params={"curve": c}) for c in (str(path), name))
        assert (from_file.cycles, from_file.output) == (built_in.cycles, built_in.output)
