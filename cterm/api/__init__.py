"""What cterm can do, as functions and classes. The command line is a thin layer over these."""
