"""Embedding, comparing and assisting. Knows nothing of stores."""
