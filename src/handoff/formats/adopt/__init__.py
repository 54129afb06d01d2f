"""Guesses where the entries of a hand-written log are. `outline` is the way in."""
