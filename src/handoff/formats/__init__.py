"""The formats: text in, values out, no I/O."""
