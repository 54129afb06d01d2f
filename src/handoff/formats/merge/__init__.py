"""Three-way merges of the two files."""
