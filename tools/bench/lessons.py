"""How often the right file is ranked first for a lesson: `python -m tools.bench.lessons`.

The sets are model-labelled. The weights come from the two `dev` sets; `test` is only scored.
"""

from __future__ import annotations

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from meditate.core.judge.choose import open_judge
from meditate.core.lessons.layout import LESSONS, STORE
from meditate.core.lessons.store import LessonStore
from meditate.core.project import Project
from meditate.core.scope import Scope

DATA = Path(__file__).parents[1] / "data" / "lessons"


def unpack(data: dict[str, Any], root: Path) -> LessonStore:
    """The set as a project, with nothing of the labels in it."""
    files = dict(data["skills"])
    for number, lesson in enumerate(data["lessons"]):
        keys = ("id", "title", "category", "severity", "citations")
        header = "".join(f"{key}: {json.dumps(lesson[key])}\n" for key in keys)
        files[f"{LESSONS}/{number:04}.md"] = f"---\n{header}---\n\n{lesson['body']}\n"
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    return LessonStore(Project(root), Scope(root, (STORE,)))


def score(data: dict[str, Any], judge_name: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    judge = open_judge(judge_name)
    with tempfile.TemporaryDirectory() as folder:
        store = unpack(data, Path(folder))
        store.learn([], judge)
        for lesson, label in zip(store.lessons(), data["lessons"], strict=True):
            targets, good = store.ranking([lesson])
            if label["target"] is None:
                counts.update(homeless=1, homeless_held_back=not good)
                continue
            files = list(dict.fromkeys(target.path for target in targets))
            counts.update(
                lessons=1,
                first=files[0] == label["target"],
                first_three=label["target"] in files[:3],
                section=targets[0] == (label["target"], label["section"]),
                recommended=good,
                recommended_right=good and files[0] == label["target"],
            )
    judge.close()
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=("dev", "dev-services", "test"), default="test")
    parser.add_argument("--judge", action="append", help="by default local and rules")
    arguments = parser.parse_args()
    data = json.loads((DATA / f"{arguments.set}.json").read_text(encoding="utf-8"))
    print(f"{arguments.set}: {len(data['lessons'])} lessons, {len(data['skills'])} files")
    for judge in arguments.judge or ("local", "rules"):
        counts = score(data, judge)
        print(judge)
        for label, part, whole in (
            ("right file first", "first", "lessons"),
            ("right file in the first three", "first_three", "lessons"),
            ("right file and section first", "section", "lessons"),
            ("given a recommendation", "recommended", "lessons"),
            ("right file among those", "recommended_right", "recommended"),
            ("no file is right, and none is recommended", "homeless_held_back", "homeless"),
        ):
            share = counts[part] / (counts[whole] or 1)
            print(f"  {label:<43}{counts[part]:>3} of {counts[whole]:<3} {share:>6.1%}")


if __name__ == "__main__":
    main()
