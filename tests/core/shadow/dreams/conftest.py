import pytest

from tests.core.shadow.dreams.archives import Dreams


@pytest.fixture
def dreams(tmp_path):
    return Dreams(tmp_path / "project")
