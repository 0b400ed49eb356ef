"""The archive of experiments under _dreams."""
