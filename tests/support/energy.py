"""Runs that measure energy, on cores whose own share costs no synthesis."""

import opgain

MEASURED = {"energy.measure": True, "energy.core_picojoules": 100}


def measured(workload, *args, settings=None, **options):

    more = {"args": list(map(str, args))} if args else {}
    return opgain.run(workload, settings=MEASURED | (settings or {}), **more, **options)
