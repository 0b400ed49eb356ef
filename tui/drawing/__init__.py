"""From data to styled lines. No text is ever parsed as markup, and all of it is made inert."""
