"""The Bartolini paper, figure by figure."""

from opgain.studies.answers import at_a_glance
from opgain.studies.bartolini import fields, points, protocols, sensitivity
from opgain.studies.base import Study

STUDY = Study(
    "bartolini",
    "MULGF on an ARM core",
    "Bartolini, Branovic, Giorgi and Martinelli (IEEE Transactions on Computers, 2008) profiled "
    "elliptic-curve cryptography over GF(2^m) on an XScale model, and added a 32-bit carry-less "
    "multiply. Here are their figures and tables again, under their numbers. They ran an extended "
    "MIRACL library on SimpleScalar; we run our own, which is neither slowed nor specialised to "
    "match it.",
    (
        *(f"bartolini-fig{number}" for number in range(1, 11)),
        "bartolini-table2",
        "bartolini-table3",
    ),
    (
        fields.figure1,
        points.table2,
        points.table3,
        points.figure2,
        points.figure3,
        protocols.figure4,
        fields.figure5,
        points.figure6,
        protocols.figure7,
        protocols.figure8,
        protocols.savings,
        sensitivity.figure9,
        sensitivity.speedups,
        sensitivity.figure10,
        at_a_glance("bartolini-fig9"),
    ),
)
