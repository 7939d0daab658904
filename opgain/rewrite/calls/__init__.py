"""Replaces whole pure functions with instructions.

A function is proved equal to instructions on its compiled code. The compiler then gets the same
preprocessed source with the instructions for its body, and inlines that wherever it is called. So
the result is what the intrinsic would give by hand, also where the function had been inlined.
"""

from opgain.rewrite.calls.replacer import Replacer

__all__ = ["Replacer"]
