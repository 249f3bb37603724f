"""`python -m cterm` runs the command line."""

from cterm.cli import main

main()
