"""`python -m opgain` is the command `opgain`."""

from opgain.cli import main

main()
