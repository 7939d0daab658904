"""A user's curve, in MIRACL's .ecs layout, TOML or PEM. See docs/benchmarks.md."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from opgain.base.errors import InputError
from opgain.base.textfile import known_entries, read_text, read_toml
from opgain.base.wording import listed, shown
from opgain.curves.reference.field import BinaryField
from opgain.curves.reference.primes import distinct_factors, is_prime
from opgain.curves.reference.weierstrass import WeierstrassCurve

LARGEST_DEGREE = 571
_FORMAT = 1
_HEX_NUMBERS = ("a", "b", "order", "x", "y")
_ECS_LINES = ("m", *_HEX_NUMBERS, "first exponent", "second exponent", "third exponent")
_PRIME_CURVE_LINES = 7
_INVISIBLE = re.compile(r"[\s\u200b-\u200d\u2060\ufeff]")
_TOML_START = re.compile(r"^[ \t]*[\w\"']+\s*=", re.MULTILINE)


def read_curve(path: Path) -> WeierstrassCurve:
    """Raises InputError unless the file holds a curve that the benchmarks can run on."""
    text = read_text(path)
    is_toml = path.suffix.lower() == ".toml" or _TOML_START.search(_without_comments(text))
    is_pem = "-----BEGIN " in text
    table = read_toml(path) if is_toml and not is_pem else None
    try:
        parse_text = _parse_pem if is_pem else _parse_ecs
        m, exponents, numbers = parse_text(text) if table is None else _parse_toml(table)
        return _checked_curve(path.name, m, exponents, *numbers)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_hex(text: str) -> int | None:
    """A hex number as standards print it: in groups, in either letter case, with or without 0x."""
    groups = (re.sub("^0[xX]", "", group) for group in _INVISIBLE.split(text))
    digits = re.sub("[_:]", "", "".join(groups))
    return int(digits, 16) if re.fullmatch("[0-9a-fA-F]+", digits) else None


_Parsed = tuple[int, tuple[int, ...], tuple[int, ...]]
"""m, the middle exponents as given, and the values of _HEX_NUMBERS."""


def _without_comments(text: str) -> str:
    return re.sub("(#|//).*", "", text)


def _parse_ecs(text: str) -> _Parsed:
    numbered = enumerate(_without_comments(text).split("\n"), 1)
    lines = [(number, line.strip()) for number, line in numbered if _INVISIBLE.sub("", line)]
    if len(lines) == _PRIME_CURVE_LINES and _starts_with_prime(*(line for _, line in lines[:2])):
        raise InputError(
            "has the seven lines of a prime-curve file; only binary curves, of nine lines, can run."
        )
    if len(lines) != len(_ECS_LINES):
        hint = " (a prime-curve file has fewer, and cannot run)" if 0 < len(lines) < 9 else ""
        raise InputError(
            f"has {len(lines)} lines where a binary curve has nine{hint}: m, a, b, the order, x, y "
            "and three exponents, with each number on one line."
        )
    values = [
        (_hex if name in _HEX_NUMBERS else _decimal)(line, f"line {number} ({name})")
        for name, (number, line) in zip(_ECS_LINES, lines, strict=True)
    ]
    return values[0], tuple(values[6:]), tuple(values[1:6])


def _starts_with_prime(bits: str, prime: str) -> bool:
    """A prime-curve file begins with the length of its prime, and then the prime."""
    value = parse_hex(prime)
    return value is not None and value % 2 == 1 and str(value.bit_length()) == bits


def _parse_pem(text: str) -> _Parsed:
    from opgain.curves.suite import curve_pem  # its library is slow to import

    domain = curve_pem.read_domain(text)
    if not isinstance(domain, Mapping):
        return curve_pem.named_numbers(domain)
    m, exponents = curve_pem.polynomial(domain)
    return m, exponents, curve_pem.numbers(domain, _checked_field(m, exponents))


def _parse_toml(table: Mapping[str, object]) -> _Parsed:
    required = ("m", "exponents", *_HEX_NUMBERS)
    entries = known_entries(table, ("format", *required), "a curve file")
    if _decimal(entries.get("format", _FORMAT), "format") != _FORMAT:
        raise InputError(f"this version of opgain reads format {_FORMAT} alone.")
    if missing := [name for name in required if name not in entries]:
        raise InputError(f"a curve file must also give {listed(missing, 'and')}.")
    exponents = entries["exponents"]
    exponents = exponents if isinstance(exponents, list) else [exponents]
    return (
        _decimal(entries["m"], "m"),
        tuple(_decimal(exponent, "each of exponents") for exponent in exponents),
        tuple(_hex(entries[name], name) for name in _HEX_NUMBERS),
    )


def _decimal(given: object, what: str) -> int:
    if isinstance(given, str):
        text = _INVISIBLE.sub("", given).replace("\N{MINUS SIGN}", "-")
        if re.fullmatch("[+-]?[0-9]{1,9}", text):
            return int(text)
    elif type(given) is int and abs(given) < 10**9:
        return given
    raise InputError(f"{what} must be a whole number in decimal, below a billion{_not(given)}.")


def _hex(given: object, what: str) -> int:
    """A TOML integer means what TOML says; text is always hex."""
    value = parse_hex(given) if isinstance(given, str) else given
    if type(value) is not int or value < 0:
        raise InputError(f"{what} must be a number in hex, without a sign{_not(given)}.")
    return value


def _not(given: object) -> str:
    """Python refuses to print an integer of thousands of digits, also inside a list."""
    return f", not {shown(given)}" if isinstance(given, str | float | bool) else ""


def _checked_field(m: int, exponents: tuple[int, ...]) -> BinaryField:
    if m < 0:
        raise InputError(
            f"m is negative ({m}), which marks a supersingular curve; only curves of the form "
            "y^2 + xy = x^3 + ax^2 + b can run."
        )
    if not 2 <= m <= LARGEST_DEGREE:
        raise InputError(f"m must be from 2 to {LARGEST_DEGREE}, not {m}.")
    # The outer terms may be listed too, and a trinomial is padded with zeros.
    middle = tuple(sorted((e for e in exponents if e not in (0, m)), reverse=True))
    if len(middle) not in (1, 3) or len({e for e in middle if 0 < e < m}) != len(middle):
        raise InputError(
            f"the polynomial needs one middle exponent or three different ones, from 1 to {m - 1}, "
            f"not {shown(list(exponents))}."
        )
    field = BinaryField(m, middle)
    if not field.is_irreducible():
        terms = " + ".join(f"z^{exponent}" for exponent in (m, *middle))
        raise InputError(
            f"the polynomial {terms} + 1 is reducible, so it makes no field; check the exponents."
        )
    return field


@lru_cache(maxsize=256)
def _checked_curve(
    name: str, m: int, exponents: tuple[int, ...], a: int, b: int, order: int, x: int, y: int
) -> WeierstrassCurve:
    field = _checked_field(m, exponents)
    for what, value in (("a", a), ("b", b), ("x", x), ("y", y)):
        if value >> m:
            raise InputError(f"{what} has {value.bit_length()} bits, more than m = {m}.")
    if b == 0:
        raise InputError("b is 0, which makes the curve singular.")
    curve = WeierstrassCurve(name, field, a, b, (x, y), order)
    if not curve.contains(curve.base):
        raise InputError(
            "the base point is not on the curve y^2 + xy = x^3 + ax^2 + b; check a, b, x and y."
        )
    _check_order(curve)
    return curve


def _check_order(curve: WeierstrassCurve) -> None:
    n, size = curve.order, 1 << curve.field.m
    hasse_bound = size + 1 + math.isqrt(4 * size)
    if not 2 <= n <= hasse_bound or curve.multiply(n, curve.base) is not None:
        raise InputError("the order is wrong: the base point does not have that order.")
    for factor in () if is_prime(n) else distinct_factors(n):
        if curve.multiply(n // factor, curve.base) is None:
            raise InputError(
                f"the order is wrong: it is a multiple of the base point's, by {factor} at least; "
                "leave the cofactor out."
            )
