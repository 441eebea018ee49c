"""Builds and compares folders of files."""

import os
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]


def write_tree(root, files):
    """Write ``{relative path: text or bytes}``. A path that ends in a slash is a folder."""
    for name, content in files.items():
        path = root / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def snapshot(root):
    """Record every name, link and byte under ``root``."""
    found = {}
    for folder, folders, files in os.walk(root):
        for path in (Path(folder, name) for name in folders + files):
            if path.is_symlink():
                found[path] = os.readlink(path)
            else:
                found[path] = path.read_bytes() if path.is_file() else None
    return found
