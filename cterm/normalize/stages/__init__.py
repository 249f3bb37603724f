"""One module for each stage. Those that propose names have a function `propose`."""
