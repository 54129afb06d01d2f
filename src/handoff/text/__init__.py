"""Small operations on text, with no I/O and no knowledge of our formats."""
