"""Read the files that people save, and write files whole or not at all."""
