"""What agents and git call: their hooks and the merge driver."""
