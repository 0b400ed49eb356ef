"""ShadowFrog's .shadow folder."""
