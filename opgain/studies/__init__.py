"""Studies: experiments, with the figures, findings and claims that come out of them."""
