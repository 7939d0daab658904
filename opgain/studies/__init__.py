"""Studies: experiments, with the figures, findings and claims that come out of them."""

STUDIES = ("bartolini", "versus", "tuned", "riscv", "ernst", "sakiyama", "hybrid", "hecc")
