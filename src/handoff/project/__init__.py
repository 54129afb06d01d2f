"""The repository: its root, config, git, and the untracked store."""
