"""Make the pictures in screenshots/ by pressing keys in the real reviewer, on the demo.

Run `python -m tools.screenshots` from the checkout. The default judge, `local`, downloads its
models if they are not there; `--judge rules` needs nothing.
"""

from __future__ import annotations

import argparse
import asyncio
import os
import re
import tempfile
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from meditate.core import api
from meditate.tui.app import ReviewApp
from meditate.tui.demo import copy_demo
from tools.driving import press, settle

FOLDER = Path(__file__).parents[1] / "screenshots"
TODAY = date(2026, 6, 15)
WIDE = (140, 38)


class Picture(NamedTuple):
    name: str
    keys: tuple[str, ...]
    size: tuple[int, int] = WIDE
    theme: str = ""


def find(query: str) -> tuple[str, ...]:
    """The keys that go to the first finding that a filter matches, and clear it again."""
    return "/", f'"{query}"', "enter", "g", "n", "escape"


SAFE = ("A", "enter")
DUPLICATE = find("kind:dup,near authenticate_user")
CONFLICT = find("kind:conflict malformed")
PICTURES = (
    Picture("duplicate", (*SAFE, *DUPLICATE), (140, 34)),
    Picture("conflict", CONFLICT),
    Picture("group", (*find("kind:cross-scope worker"), "space"), (170, 38)),
    Picture("edit", (*DUPLICATE, "e", '" It is valid for 3600 seconds."')),
    Picture("memory", (*find("kind:section-drift"), "a", *find("kind:duplicate-heading skills"))),
    Picture("lesson", find("kind:graduate quote"), (170, 40)),
    Picture("every-entry", (*find("store:memory kind:conflict"), "v", "j")),
    Picture("accept-many", (*DUPLICATE, "A")),
    Picture("preview", (*DUPLICATE, "a", *CONFLICT, "2", "w")),
    Picture("help", ("?",), (140, 39)),
    Picture("light", (*SAFE, *CONFLICT), theme="light"),
    Picture("small", DUPLICATE, (80, 24)),
)


async def take(picture: Picture, judge: str) -> str:
    with tempfile.TemporaryDirectory() as parent:
        os.environ["MEDITATE_STATE_DIR"] = str(Path(parent, "state"))
        os.environ["MEDITATE_CONFIG"] = str(Path(parent, "config.toml"))
        copy_demo(Path(parent, "shop-api"))
        scope = api.open_scope(Path(parent, "shop-api"), judge=judge)
        settings = replace(scope.settings, theme=picture.theme)
        app = ReviewApp(replace(scope, settings=settings, today=TODAY))
        async with app.run_test(size=picture.size) as pilot:
            await settle(pilot)
            for key in picture.keys:
                await press(pilot, key)
                if app.main.outline.cursor is None:
                    raise SystemExit(f"{picture.name}: the demo has no finding for {key}.")
            return portable(app.export_screenshot(title="meditate", simplify=True))


def portable(svg: str) -> str:
    """The same bytes on every run, with spaces that converters keep."""
    svg = re.sub(r"terminal-\d+", "terminal", svg)
    # At this size a letter is exactly a cell wide, also where `textLength` is ignored.
    svg = svg.replace("font-size: 20px;", "font-size: 19.825px; font-variant-ligatures: none;")
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the pictures to make; by default all")
    parser.add_argument("--judge", default="local")
    arguments = parser.parse_args()
    os.environ.pop("NO_COLOR", None)
    FOLDER.mkdir(exist_ok=True)
    for picture in PICTURES:
        if picture.name in (arguments.names or [picture.name]):
            svg = asyncio.run(take(picture, arguments.judge))
            (FOLDER / f"{picture.name}.svg").write_text(svg, encoding="utf-8", newline="\n")
            print(f"screenshots/{picture.name}.svg")


if __name__ == "__main__":
    main()
