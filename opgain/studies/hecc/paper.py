"""The HECC paper's figures that are not claims, by digit size and then by 1 to 4 multipliers."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from opgain.studies.claims import all_claims

Entry = TypeVar("Entry")
Size = tuple[int, int]
"""The digit size and the number of multipliers."""

FITTED_FIXED_GATES = 1310
"""The adder, squarer and inverter: the only count that gives the paper's Table 8."""


def _by_size(rows: Mapping[int, Sequence[Entry]]) -> Mapping[Size, Entry]:
    return {(digit, n): entry for digit, row in rows.items() for n, entry in enumerate(row, 1)}


DOUBLE_AFTER_ADD = _by_size(
    {
        2: (846, 560, 490, 484),
        4: (526, 380, 350, 344),
        8: (366, 286, 279, 279),
        16: (284, 247, 250, 250),
    }
)
OVERLAP = _by_size(
    {2: (333, 172, 169, 140), 4: (173, 92, 89, 80), 8: (93, 48, 48, 48), 16: (50, 30, 33, 33)}
)
USE_IN_ADDITION = _by_size(
    {
        2: ((68.3,), (61.0, 55.4), (55.5, 43.2, 30.8), (51.6, 45.1, 25.8, 12.9)),
        4: ((59.6,), (48.2, 43.8), (42.5, 33.1, 23.6), (38.6, 33.7, 19.3, 9.6)),
        8: ((48.2,), (34.6, 31.5), (32.8, 22.9, 13.1), (32.8, 19.7, 13.1, 3.2)),
        16: ((35.3,), (22.8, 20.7), (22.9, 16.6, 4.1), (22.9, 16.6, 4.1, 0.0)),
    }
)
USE_IN_DOUBLING = _by_size(
    {
        2: ((50.9,), (42.1, 33.7), (35.8, 35.8, 8.9), (35.8, 35.8, 8.9, 0.0)),
        4: ((40.7,), (30.3, 24.2), (24.8, 24.8, 6.2), (24.8, 24.8, 6.2, 0.0)),
        8: ((29.6,), (19.7, 15.8), (15.8, 15.8, 3.9), (15.8, 15.8, 3.9, 0.0)),
        16: ((19.7,), (12.0, 9.6), (12.0, 9.6, 0.0), (12.0, 9.6, 0.0, 0.0)),
    }
)
AREA_TIME = _by_size(
    {
        2: (1.3552, 1.1148, 1.1442, 1.3000),
        4: (1.0422, 1.0447, 1.2133, 1.4454),
        8: (1.0, 1.2385, 1.6063, 2.0067),
        16: (1.2277, 1.8241, 2.5487, 3.2758),
    }
)


def claim(figure: str, size: Size) -> str:
    return f"hecc.{figure}.d{size[0]}.mul{size[1]}"


def claimed(figure: str, size: Size) -> float | None:
    found = all_claims().get(claim(figure, size))
    return None if found is None else found.published


def printed_fixed_gates(m: int, second_degree: int) -> int:
    """The inverter, adder and squarer as Table 1 prints them."""
    return 2 * (6 * m + (m - 1).bit_length()) + m + (m + second_degree + 1)


def multiplier_gates(m: int, size: Size) -> int:
    return 2 * m * size[0] * size[1]
