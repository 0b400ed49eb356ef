"""The layout of the code, and the wheel."""

import ast
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from tests.helpers import shadow

ROOT = Path(__file__).parents[1]
STORES = ("shadow", "memory", "lessons")


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


def importers(folder, *prefixes):
    return [(path, name) for path, name in imports(folder) if name.startswith(prefixes)]


def test_the_engine_knows_no_screen():
    assert importers("tui", "textual")
    assert importers("core", "textual", "rich", "click", "meditate.tui", "tui") == []


def test_no_store_knows_another_and_neither_judges_nor_screens_know_any():
    modules = {store: f"meditate.core.{store}." for store in STORES}
    for store in STORES:
        assert importers(f"core/{store}", *(m for s, m in modules.items() if s != store)) == []
    for folder in ("core/judge", "core/matching", "core/findings", "core/write", "tui"):
        assert importers(folder, *modules.values()) == []


def test_every_package_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    inits = [*(ROOT / "core").rglob("__init__.py"), *(ROOT / "tui").rglob("__init__.py")]
    assert sorted(listed) == sorted(
        ".".join(["meditate", *i.parent.relative_to(ROOT).parts]) for i in inits
    )


def test_a_scan_with_rules_imports_nothing_heavy(project):
    project.write(".shadow/a.py.md", shadow("a.py", {"f": ["Same.", "Same."]}))
    script = "import sys; from meditate.tui.cli import run; run(sys.argv[1:]); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", script, "scan", str(project)],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "1 finding" in run.stdout
    assert not {"textual", "rich", "numpy", "onnxruntime", "httpx", "yaml"} & set(
        run.stdout.split()
    )


def test_the_wheel_holds_everything_and_runs_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("core", "tui"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    expected = {
        p.relative_to(source)
        for n in ("core", "tui")
        for p in (source / n).rglob("*")
        if p.is_file()
    }
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        source,
    ]
    subprocess.run(build, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), site, "zip")
    assert expected == {
        p.relative_to(site / "meditate") for p in (site / "meditate").rglob("*") if p.is_file()
    }

    def meditate(*arguments):
        script = "from meditate.tui import cli; assert 'site' in cli.__file__; cli.main()"
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(
            [sys.executable, "-c", script, *arguments],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )

    assert meditate("demo", "--to", "demo").returncode == 0
    lines = meditate("scan", "demo", "--format", "jsonl").stdout.splitlines()
    assert {json.loads(line)["store"] for line in lines} == set(STORES)
