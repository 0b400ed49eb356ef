import pytest

INDEX = "memory/MEMORY.md"


@pytest.fixture
def applied(project, cli):
    """Writes MEMORY.md, runs `apply` twice, and returns the file."""

    def apply(text, *flags):
        project.write(INDEX, text)
        assert cli("apply", project, *flags).code == 0
        result = project.read(INDEX)
        assert cli("apply", project, *flags).code == 0
        assert project.read(INDEX) == result
        return result

    return apply


@pytest.fixture
def given(project, cli):
    """Gives `apply` one JSON line about MEMORY.md."""
    return lambda action, **fields: cli(
        "apply", project, lines=[{"action": action, "file": INDEX, **fields}]
    )
