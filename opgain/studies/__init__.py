"""Studies: experiments, with the figures, findings and claims that come out of them."""

STUDIES = ("bartolini", "ernst", "sakiyama", "hybrid", "hecc", "versus", "tuned")
