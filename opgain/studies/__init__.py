"""Studies: experiments, with the figures, findings and claims that come out of them."""

STUDIES = (
    "bartolini",
    "versus",
    "ghash",
    "tuned",
    "riscv",
    "cortex-m4",
    "crypto",
    "energy",
    "ernst",
    "sakiyama",
    "hybrid",
    "hecc",
)
