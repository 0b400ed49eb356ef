"""Language models that the user already has."""
