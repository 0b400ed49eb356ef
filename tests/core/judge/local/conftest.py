import pytest

from meditate.core.judge.local import models
from meditate.core.judge.local.comparer import LocalComparer
from meditate.core.judge.local.embedder import LocalEmbedder


@pytest.fixture(autouse=True)
def real_models():
    models.download(lambda done, total: None)


@pytest.fixture(scope="module")
def comparer():
    comparer = LocalComparer()
    yield comparer
    comparer.close()


@pytest.fixture(scope="module")
def embedder():
    embedder = LocalEmbedder()
    yield embedder
    embedder.close()
