"""Studies: experiments, with the figures, findings and claims that come out of them."""

STUDIES = ("bartolini", "versus", "tuned", "ernst", "sakiyama", "hybrid", "hecc")
