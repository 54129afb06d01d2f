"""Each module has one function, `command`, whose docstring is its help. It may return an exit status."""
