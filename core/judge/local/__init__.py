"""The offline models."""
