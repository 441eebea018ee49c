"""Where we may write without touching a project."""

import os
import sys
import tempfile
from pathlib import Path


def user_cache() -> Path:
    """Name our folder in the user's cache, as each system places it. It may not exist yet."""
    home = os.path.expanduser("~")
    if named := os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA"):
        base = Path(named)
    elif not os.access(home, os.W_OK):
        # Containers often run a user with no home folder.
        base = Path(tempfile.gettempdir())
    else:
        base = Path(home, "Library/Caches" if sys.platform == "darwin" else ".cache")
    return base / "pytest-healthcheck"
