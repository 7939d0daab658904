"""The values that pass between layers: machine, workload, job, results and columns."""
