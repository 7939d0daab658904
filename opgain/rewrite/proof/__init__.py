"""Proofs that rewritten code does what the original did, from actions alone."""

from opgain.rewrite.proof.blocks import Known, Step, Use
from opgain.rewrite.proof.prover import Prover, prover_identity
from opgain.rewrite.proof.sweep import Verdict

__all__ = ["Known", "Prover", "Step", "Use", "Verdict", "prover_identity"]
