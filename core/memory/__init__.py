"""MEMORY.md and its kin."""
