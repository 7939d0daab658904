import pytest

from opgain.base.arithmetic import parse_arithmetic
from opgain.base.errors import InputError

VALUES = {"n": 4, "bus.bytes": 2, "lambda": 0.5, "on": True, "mode": "Fast", "unit.0": 7, "e3": 9}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("6000 + 375 * n", 7500),
        ("-n ** 2 / (bus.bytes + 6)", -2),
        ("1e3 + 0x10 + 1_000 + e3", 2025),
        ("7 // 2 + 7 % n + lambda", 6.5),
        ("ceil(5 / n) * log2(n) + max(1, n, 3) + sqrt (n)", 10),
        ("100 * on + unit.0", 107),
        ("10 * (mode == 'fast') + (mode != 'fast') + (n > 3) + (n == 4)", 12),
        (12, 12),
        ("n / 0", None),
        ("9 ** 9 ** 9", None),
        ("(-1) ** 0.5", None),
        ("n + absent", None),
        ("mode * 2", None),
    ],
)
def test_arithmetic_has_its_usual_meaning_or_no_value(text, value):
    assert parse_arithmetic(text, "cost").value(VALUES) == value


@pytest.mark.parametrize(
    "text",
    [
        "",
        "n +",
        "1,500",
        "n ^ 2",
        "open('f')",
        "[n]",
        "'a' * 9",
        "n # 2",
        "min(n)",
        "2n",
        True,
        [1],
    ],
)
def test_anything_else_is_refused_by_name(text):
    with pytest.raises(InputError, match=r"^cost "):
        parse_arithmetic(text, "cost")
