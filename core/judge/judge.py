"""A judge's three jobs behind one cache."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from meditate.core.errors import JudgeError
from meditate.core.judge.cache import Cache
from meditate.core.judge.lexical import LexicalEmbedder
from meditate.core.judge.protocols import (
    Assistant,
    Comparer,
    Embedder,
    Investigation,
    Question,
    Relation,
    Verdict,
)
from meditate.core.text import digest

if TYPE_CHECKING:
    from meditate.core.judge.protocols import Vectors

_EMBEDDED_AT_ONCE = 128
_PAIRING_VERSION = "1"  # raise it when the choice of pairs changes


@dataclass
class Judge:
    """With no comparer, only the rules judge."""

    name: str = "rules"
    embedder: Embedder = field(default_factory=LexicalEmbedder)
    comparer: Comparer | None = None
    assistant: Assistant | None = None
    notices: Sequence[str] = ()
    """What the user should be told once: a fallback, or what is sent where."""
    fell_back: bool = False
    """Whether `auto` runs the rules because the local models are not there."""
    cache: Cache = field(default_factory=Cache)
    closed: bool = False

    def __post_init__(self) -> None:
        if self.assistant and self.comparer:
            self.assistant = _CachedAssistant(self.assistant, self.comparer.version, self.cache)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text: by meaning with `local`, otherwise by spelling."""
        import numpy as np

        if not self.embedder.version or not texts:
            return LexicalEmbedder().embed(texts)
        keys = [digest(self.embedder.version, text) for text in texts]
        known = self.cache.get(keys)
        missing = list({k: t for k, t in zip(keys, texts, strict=True) if k not in known}.items())
        for start in range(0, len(missing), _EMBEDDED_AT_ONCE):
            if self.closed:
                raise JudgeError("The scan was stopped.")
            some = dict(missing[start : start + _EMBEDDED_AT_ONCE])
            vectors = self.embedder.embed(list(some.values())).astype(np.float32)
            fresh = dict(zip(some, (vector.tobytes() for vector in vectors), strict=True))
            self.cache.put(fresh.items())
            known |= fresh
        data = b"".join(known[key] for key in keys)
        return np.frombuffer(data, dtype=np.float32).reshape(len(keys), -1)

    def compare(self, questions: Sequence[Question]) -> Iterator[tuple[int, Verdict | str]]:
        """Like Comparer.compare, but cached answers come first and are not asked again."""
        if self.comparer is None:
            return
        waiting: dict[str, list[int]] = defaultdict(list)
        for index, question in enumerate(questions):
            waiting[digest(self.comparer.version, *sorted(question[:2]))].append(index)

        def answers(key: str, verdict: Verdict) -> Iterator[tuple[int, Verdict]]:
            for index in waiting.pop(key, ()):
                a, b = questions[index][:2]
                yield index, verdict if a <= b else verdict.flipped()

        for key, value in self.cache.get(list(waiting)).items():
            if stored := _decoded(value):
                yield from answers(key, stored)
        keys = list(waiting)
        asked = [questions[waiting[key][0]] for key in keys]
        for number, answer in self.comparer.compare(asked) if asked else ():
            if isinstance(answer, str):
                yield from ((index, answer) for index in waiting.pop(keys[number], ()))
            else:
                verdict = answer if asked[number].a <= asked[number].b else answer.flipped()
                self.cache.put([(keys[number], json.dumps(asdict(verdict)).encode())])
                yield from answers(keys[number], verdict)
        for indexes in waiting.values():
            yield from ((index, "The judge gave no answer.") for index in indexes)

    def remembered(self, slot: str, inputs: str, work_out: Callable[[], Any]) -> Any:
        """JSON data that follows from the inputs' vectors. A slot holds only its latest."""
        embedder = self.embedder
        key = digest(embedder.version, slot)
        stamp = digest(_PAIRING_VERSION, str((embedder.near, embedder.far)), inputs).encode()
        stored = self.cache.get([key]).get(key, b"")
        if stored.startswith(stamp):
            return json.loads(stored.removeprefix(stamp))
        result = work_out()
        self.cache.put([(key, stamp + json.dumps(result).encode())])
        return result

    def close(self) -> None:
        """Stop at once. May be called from another thread."""
        self.closed = True
        self.embedder.close()
        if self.comparer:
            self.comparer.close()
        self.cache.close()


def _decoded(value: bytes) -> Verdict | None:
    try:
        fields = json.loads(value)
        return Verdict(**fields | {"relation": Relation(fields["relation"])})
    except (ValueError, TypeError, KeyError):
        return None


@dataclass
class _CachedAssistant:
    assistant: Assistant
    version: str
    cache: Cache

    def merge(self, texts: Sequence[str]) -> str:
        return str(self._once(lambda: self.assistant.merge(texts), "merge", *texts))

    def fold(self, canonical: str, others: Sequence[str]) -> str:
        ask = self.assistant.fold
        return str(self._once(lambda: ask(canonical, others), "fold", canonical, *others))

    def draft_rule(self, lesson: str, section: str) -> str:
        ask = self.assistant.draft_rule
        return str(self._once(lambda: ask(lesson, section), "rule", lesson, section))

    def investigate(self, a: str, b: str, code: str, first_line: int) -> Investigation:
        def ask() -> dict[str, Any]:
            return asdict(self.assistant.investigate(a, b, code, first_line))

        found = self._once(ask, "investigate", a, b, code, str(first_line))
        return Investigation(found["verdict"], found["reason"], tuple(found["lines"]))

    def _once(self, ask: Callable[[], Any], *about: str) -> Any:
        key = digest(self.version, *about)
        if stored := self.cache.get([key]).get(key):
            return json.loads(stored)
        answer = ask()
        self.cache.put([(key, json.dumps(answer).encode())])
        return answer
