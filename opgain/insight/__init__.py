"""Why a run takes the cycles it does: annotated disassembly and pipeline traces."""

from opgain.insight.annotation import AnnotatedInstruction, annotate
from opgain.insight.kanata import trace

__all__ = ["AnnotatedInstruction", "annotate", "trace"]
