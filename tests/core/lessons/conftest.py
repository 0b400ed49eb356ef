import pytest

from tests.core.lessons.castle import furnish


@pytest.fixture
def castle(project):
    """Two skills and an index, and no lesson yet."""
    return furnish(project)
