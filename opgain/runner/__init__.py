"""From an experiment to checked results: plan, measure, check, and the output folder."""
