"""An experiment: which points to run, and how to compare them."""

from opgain.experiment.model import Experiment
from opgain.experiment.reader import load_experiment, parse_experiment

__all__ = ["Experiment", "load_experiment", "parse_experiment"]
