"""The name in a heading: `class Queue`, `put(item)` and `(*Queue).Put` as people write them."""

import re

MAX_LENGTH = 400

_RECEIVER = re.compile(r"^(?:func\s*)?\(\s*(?:\w+\s+)?\*?\s*(\w+)(?:\[[^\]]*\])?\s*\)\s*\.?\s*")
_RUST_IMPL = re.compile(r"^<(.+?) as .+>(?=::)")
_OPERATOR = re.compile(r"\boperator\s*(\(\)|\[\]|[^\w\s(]+)")
_BRACKETED = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_AFTER_THE_NAME = re.compile(r"[({=]|(?<!:):(?!:)|\s(?:extends|implements|[-–—]+)\s")
_SEPARATOR = re.compile(r"::|->|[.#/]")


def name_parts(heading: str) -> tuple[str, ...]:
    """The names from the outermost scope inwards, such as `("Queue", "put")`."""
    text = heading[:MAX_LENGTH].replace("`", "").strip()
    text = _RUST_IMPL.sub(r"\1", _RECEIVER.sub(r"\1.", text))
    operator = _OPERATOR.search(text)
    if operator:
        text = text[: operator.start()] + "operator"
    removed = 1
    while removed:
        text, removed = _BRACKETED.subn("", text)
    # Keywords, modifiers and a return type stand before the name.
    words = _AFTER_THE_NAME.split(text)[0].split()
    parts = [part.strip("*&!@;,") for part in _SEPARATOR.split(words[-1] if words else "")]
    if operator:
        parts[-1] += operator[1]
    return tuple(part for part in parts if part and part != "prototype")
