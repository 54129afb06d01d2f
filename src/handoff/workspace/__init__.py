"""Paths, config, the lock, safe writes, caches and git."""
