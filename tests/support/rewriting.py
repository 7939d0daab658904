"""Small programs as the rewriter sees them."""

from opgain.model.workload import Sources
from opgain.rewrite.graph import blocks_of
from opgain.rewrite.survey import survey
from opgain.runner.one_run import plan_job, single_point


def blocks_by_function(folder, source, machine="ibex"):
    path = folder / "program.c"
    path.write_text(f"#include <stdint.h>\n{source}\nint main(void) {{ return 0; }}\n")
    experiment = single_point(path, machine=machine)
    job = plan_job(experiment)
    (listing,) = survey(Sources((path,)), experiment.plugins, job.machine, job.plugins).listings
    return {function.name: blocks_of(function) for function in listing.functions}
