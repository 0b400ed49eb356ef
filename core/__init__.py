"""The engine: files → entries → findings → decisions → edits → files."""
