"""A cache that lives in the worker process."""

import time

DEFAULT_TTL = 300
_entries = {}


def get(key):
    value, expires = _entries.get(key, (None, 0))
    return value if expires > time.monotonic() else None


def put(key, value, ttl=DEFAULT_TTL):
    _entries[key] = (value, time.monotonic() + ttl)


def invalidate(prefix):
    for key in [key for key in _entries if key.startswith(prefix)]:
        del _entries[key]
