"""What a repository knows outside the log. One module a source; each only reads, and fetches nothing.

To add one:

1. `list_units` returns its units cheaply, each under a key that changes with its content, and the stamps of the files
   whose change may alter that list. A hook compares only those stamps, so it runs no git while they hold.
2. `read_units` returns their lessons, redacted, with ids that are the same in every clone. Guesses about a text's
   shape go in `formats/freeform/`.
3. Name it in `SOURCES` and `origin_of` in `formats/item.py`, in `memory/source_indexing.py` and in `repo/config.py`.
"""
