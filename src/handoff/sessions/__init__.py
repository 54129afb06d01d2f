"""The sessions that are open in a worktree, and what happens to them."""
