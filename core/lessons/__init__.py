"""OpenCastle's lessons."""
