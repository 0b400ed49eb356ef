"""The user's own folders, outside any project."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Models, verdicts and embeddings: all of it can be made again."""
    return Path(os.environ.get("MEDITATE_CACHE_DIR") or platformdirs.user_cache_dir("meditate"))


def state_folder() -> Path:
    """Decisions that were made but not yet written."""
    return Path(os.environ.get("MEDITATE_STATE_DIR") or platformdirs.user_state_dir("meditate"))


def config_file() -> Path:
    default = Path(platformdirs.user_config_dir("meditate")) / "config.toml"
    return Path(os.environ.get("MEDITATE_CONFIG") or default)
