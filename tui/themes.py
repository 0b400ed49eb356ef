"""The themes, and the styles that the reviewer draws with under any of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from rich.style import Style
from textual.color import Color
from textual.theme import BUILTIN_THEMES, Theme

from meditate.core.errors import MeditateError

OWN_THEMES = (
    Theme(
        "dark",
        primary="#7aa2f7",
        secondary="#7dcfff",
        accent="#c3a6ff",
        success="#8fd18a",
        warning="#e8bd70",
        error="#f7858f",
        foreground="#d9dde7",
        background="#15171e",
        surface="#1c1f29",
        panel="#262a37",
    ),
    Theme(
        "light",
        primary="#1f5fc4",
        secondary="#0b7285",
        accent="#7a3fc2",
        success="#1a7336",
        warning="#8a5a00",
        error="#bf2436",
        foreground="#22262e",
        background="#fbfaf7",
        surface="#f1efe9",
        panel="#e6e3db",
        dark=False,
    ),
)


def theme_named(name: str) -> str:
    names = [*(theme.name for theme in OWN_THEMES), *sorted(BUILTIN_THEMES)]
    if name and name not in names:
        raise MeditateError(f"There is no theme “{name}”; choose from {', '.join(names)}.")
    return name or names[0]


@dataclass(frozen=True, slots=True)
class Palette:
    """The defaults need no colour, and serve under NO_COLOR."""

    base: Style = field(default_factory=Style)
    bar: Style = field(default_factory=Style)
    cursor: Style = field(default_factory=lambda: Style(reverse=True))
    tones: Mapping[str, Style] = field(default_factory=dict)
    """Text colours: muted, faint, primary, secondary, accent, success, warning and error."""
    marks: Mapping[str, Style] = field(default_factory=dict)
    """By tone, for words that differ."""
    washes: Mapping[str, Style] = field(default_factory=dict)
    """By tone, the background of a whole line."""

    def tone(self, name: str) -> Style:
        return self.tones.get(name, PLAIN)

    def strong(self, name: str) -> Style:
        return self.tone(name) + BOLD

    def mark(self, name: str) -> Style:
        return self.marks.get(name, _UNDERLINED)

    def wash(self, name: str) -> Style:
        return self.washes.get(name, PLAIN)


PLAIN = Style()
BOLD = Style(bold=True)
_UNDERLINED = Style(bold=True, underline=True)
_TONES = ("primary", "secondary", "accent", "success", "warning", "error")


def palette_for(theme: Theme, variables: Mapping[str, str], no_color: bool) -> Palette:
    if no_color:
        return Palette()
    colours = {name: Color.parse(variables[name]) for name in _TONES}
    if theme.ansi:  # the terminal's own colours cannot be blended
        tones = {name: Style(color=colour.rich_color) for name, colour in colours.items()}
        marks = {name: style + _UNDERLINED for name, style in tones.items()}
        return Palette(
            tones=tones | dict.fromkeys(("muted", "faint"), Style(dim=True)), marks=marks
        )
    paper = Color.parse(variables["background"])
    ink = paper + Color.parse(variables["foreground"])
    tones = {name: Style(color=_legible(c, paper, ink).rich_color) for name, c in colours.items()}
    tones["muted"] = Style(color=paper.blend(ink, 0.68).rich_color)
    tones["faint"] = Style(color=paper.blend(ink, 0.3).rich_color)

    def tinted(colour: Color, share: float) -> Style:
        return Style(bgcolor=paper.blend(colour, share).rich_color)

    return Palette(
        Style(color=ink.rich_color, bgcolor=paper.rich_color),
        tinted(ink, 0.08),
        tinted(colours["primary"], 0.28 if theme.dark else 0.18) + BOLD,
        tones,
        {name: tinted(c, 0.3 if theme.dark else 0.22) for name, c in colours.items()},
        {name: tinted(c, 0.1 if theme.dark else 0.07) for name, c in colours.items()},
    )


def _legible(colour: Color, paper: Color, ink: Color) -> Color:
    """Some themes mean a colour for backgrounds only: move it towards the text's."""
    for _ in range(6):
        if abs(colour.brightness - paper.brightness) >= 0.42:
            break
        colour = colour.blend(ink, 0.25)
    return colour
