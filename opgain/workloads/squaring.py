"""Squaring with the bit-interleave instruction."""

from collections.abc import Collection

from opgain.model.job import Machine
from opgain.workloads.build import Build
from opgain.workloads.case import Case


class _Sqrgf:
    def unused(self, case: Case) -> Collection[str]:
        return ()

    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        return build.with_parts(poly_sqr=("field/sqr_sqrgf.c",))


SQRGF = _Sqrgf()
