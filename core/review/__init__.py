"""A review in progress, with no screen: what was found, what was decided, and what follows."""
