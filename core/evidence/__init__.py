"""The code and history behind a claim."""
