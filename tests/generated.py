"""The demo project, varied or damaged by a seeded random generator."""

import codecs
from functools import cache

from meditate.tui.demo import demo_files
from tests.helpers import bullet, shadow

_TEXTS = [
    "Holds the lock.",
    "Holds the lock while it writes `journal.log`.",
    "Holds the lock",
    "Does not hold the lock.",
    "Waits 3 s for a reply.",
    "Waits 5 s for a reply.",
    "Waits 3 s\n  for a reply. It then gives up.",
    "Prüft die Eingabe nicht. 日本語 [x] | `a|b`",
]
_METADATA = [
    "_(verified, source: exploration)_",
    "_(uncertain, source: interaction, labels: [bug])_",
    "_(refuted, source: exploration, citation_score: 2)_",
    "_(verified, source: user)_",
]
_MORE = ["", "", "Also involves: `src/cart.py::Cart.add`", "Dream report: `_dreams/gone/`"]
_SAVED = [
    lambda text: text.encode(),
    lambda text: text.encode(),
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: codecs.BOM_UTF8 + text.rstrip("\n").encode(),
    lambda text: text.encode("utf-16"),
]
_SPLINTERS = [
    *"\n \r \t - * + # ## ### ` ``` ~~~ | |---| _( )_ ( ) [ ] ]( :: : , > < <!-- --> --- \\".split(
        " "
    ),
    *[
        "\n- ",
        "\n  - ",
        "\n## ",
        "\n\n",
        "\n1. ",
        "\n| a |",
        "\n```\n",
        "\n---\n",
        "    ",
        '"',
        "{",
    ],
    *[
        "\0",
        "\x1b[2J",
        "\u2028",
        "\ufeff",
        "é",
        "²",
        "9" * 5000,
        "../",
        "/etc/passwd",
        "&a *a",
        "!!x",
    ],
    *[
        "Also involves: ",
        "Dream report: ",
        "**Discovery**: ",
        "**Refs**:",
        "source: user",
        "REMOVED",
    ],
    "(conflict unresolved — needs user input)",
]

demo = cache(demo_files)


def varied_project(project, chance):
    files = {path: data.decode() for path, data in demo().items()}
    for number in range(3):
        sections = {
            f"f{symbol}": [
                bullet(*map(chance.choice, (_TEXTS, _METADATA, _MORE)))
                for _ in range(chance.randrange(5))
            ]
            for symbol in range(2)
        }
        text = shadow(f"gen/{number}.py", sections)
        files[f".shadow/gen/{number}.py.md"] = text.replace(
            "\n- ", chance.choice(["\n* ", "\n\n- "])
        )
    for path, text in files.items():
        project.write(path, chance.choice(_SAVED)(text) if path.endswith(".md") else text)
    return project


def damaged(text, chance):
    for _ in range(chance.randint(1, 6)):
        start = chance.randrange(len(text) + 1)
        if chance.random() < 0.4:
            start = text.rfind("\n", 0, start) + 1
        end = start + chance.choice([0, 0, 1, 5, 40, 400])
        elsewhere = chance.randrange(len(text) + 1)
        new = chance.choice([chance.choice(_SPLINTERS), "", text[elsewhere : elsewhere + 80]])
        text = text[:start] + new * chance.choice([1, 1, 1, 3]) + text[end:]
    return text
