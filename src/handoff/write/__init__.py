"""The commands that write. Each decides on a `Change`, and `writer.record_change` stores it."""
