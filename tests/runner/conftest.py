import pytest

from tests.support.files import write_tree
from tests.support.projects import HARNESS


@pytest.fixture
def project(audit):
    """A healthy harness with one test of its own. Call it to add files."""
    write_tree(audit.folder, {**HARNESS, "test_own.py": "def test_own():\n    assert True\n"})
    return lambda files: write_tree(audit.folder, files)
