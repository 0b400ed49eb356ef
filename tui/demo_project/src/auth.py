"""Signed session tokens."""

import hashlib
import hmac
import time

from . import cache

TOKEN_LIFETIME = 15 * 60


def sign(payload, secret):
    return hmac.new(secret, payload.encode(), hashlib.sha256).hexdigest()


def validate_token(token, secret):
    parts = token.split(".")
    if len(parts) != 3:
        return False
    user_id, issued, signature = parts
    return hmac.compare_digest(signature, sign(f"{user_id}.{issued}", secret))


def authenticate_user(token, secret):
    if not validate_token(token, secret):
        return None
    user_id, issued, _ = token.split(".")
    if time.time() - int(issued) > TOKEN_LIFETIME:
        return None
    return cache.get(f"user:{user_id}")
