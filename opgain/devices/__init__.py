"""The host's side of the coprocessors: what their drivers run, and what their hardware costs."""
