"""Keeping what someone else wrote to a file that has been replaced."""

from __future__ import annotations

import stat
import zlib
from pathlib import Path

from meditate.core.write import disk
from meditate.core.write.hunks import merge
from meditate.core.write.targets import RECOVERED, own_folder


class Rescue:
    def __init__(self, root: Path, *, resumed: bool) -> None:
        self.root = root
        self.resumed = resumed
        """Whether an earlier attempt may have done part of the work."""
        self.carried: list[str] = []
        self.saved: dict[str, str] = {}

    def carry(
        self, path: str, found: bytes, expected: bytes | None, current: bytes | None, spare: Path
    ) -> None:
        """The replaced file holds `found`, not `expected`; its successor began as `current`."""
        if found == expected:
            return
        now = disk.read(self.root / path)
        if found == now:
            return
        if expected is None or now is None:
            self.save(path, found)
        elif found.startswith(expected):
            self.append(path, found[len(expected) :], now.removeprefix(current or b""))
        else:
            merged = merge(expected, now, found)
            if merged is None or not (merged == now or self._rewrite(path, now, merged, spare)):
                self.save(path, found)

    def append(self, path: str, tail: bytes, added_since: bytes = b"") -> None:
        if self.resumed and tail in added_since:
            return
        if self.resumed:
            tail = tail.removeprefix(added_since)
        disk.append(self.root / path, tail)
        self.carried.append(path)

    def save(self, path: str, data: bytes) -> None:
        """The name comes from the content, so a second attempt makes no second copy."""
        folder = own_folder(self.root, RECOVERED)
        name = f"{zlib.crc32(data):08x}-{path.rpartition('/')[2][-60:]}"
        disk.make_folder(folder)
        disk.overwrite(folder / "draft", [data], 0o600)
        disk.sync_files([folder / "draft"])
        disk.replace(folder / "draft", folder / name)
        disk.sync_folders([folder, folder.parent])
        self.saved[f"{RECOVERED}/{name}"] = path

    def clauses(self) -> list[str]:
        saved = [
            f"a version of {path} that could not be merged is saved as {name}"
            for name, path in self.saved.items()
        ]
        carried = ", ".join(dict.fromkeys(self.carried))
        return [f"what was written to {carried} meanwhile is kept", *saved] if carried else saved

    def _rewrite(self, path: str, now: bytes, merged: bytes, spare: Path) -> bool:
        target = self.root / path
        disk.create_like(spare, merged, target, stat.S_IMODE(target.stat().st_mode))
        disk.sync_files([spare])
        if disk.read(target) != now:
            return False
        disk.replace(spare, target)
        disk.sync_folders([target.parent])
        self.carried.append(path)
        return True


def sentence(clauses: list[str]) -> str | None:
    text = "; ".join(clauses)
    return f"{text[0].upper()}{text[1:]}." if text else None
