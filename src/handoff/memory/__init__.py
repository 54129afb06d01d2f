"""The only code that reads or writes the two files. `Memory` is the door."""
