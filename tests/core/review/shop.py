"""A small shadow with one finding of each sort that a review treats differently."""

from tests.helpers import bullet, scripted_judge, shadow

AUTH = ".shadow/src/auth.py.md"
CART = ".shadow/src/cart.py.md"
EXPIRED = "An expired token makes it return None instead of raising, so callers must check."
EXPIRED_AGAIN = "Returns None when the token is past its expiry."
RAISES = "Raises ValueError on a token without three parts."
RETURNS = "A malformed token gives False and never an exception."
CAPPED = "Quantities are capped at 99."
ROUNDED = [
    "The total is rounded down to whole cents after tax is added.",
    "Fractions of a cent are dropped from the total.",
    "It floors the final sum.",
]
SAID = "Coupons never apply to gift cards."
SOURCE = '''"""Tokens."""


def validate(token):
    parts = token.split(".")
    if len(parts) != 3:
        return False
    return True


def authenticate(token):
    return load_user(token) if validate(token) else None
'''


def open_shop(project):
    auth = {
        "validate": [RAISES, bullet(RETURNS, "_(uncertain, source: exploration)_")],
        "authenticate": [
            EXPIRED,
            bullet(EXPIRED_AGAIN, "_(verified, source: exploration, labels: [bug])_"),
        ],
    }
    cart = {
        "add": [CAPPED, CAPPED],
        "total": ROUNDED,
        "discount": [bullet(SAID, "_(verified, source: user)_"), "Gift cards take coupons too."],
    }
    project.write("src/auth.py", SOURCE)
    return project.write(AUTH, shadow("src/auth.py", auth)).write(CART, shadow("src/cart.py", cart))


def shop_judge():
    return scripted_judge(
        (EXPIRED, "a_contains_b", EXPIRED_AGAIN),
        (RAISES, "conflict", RETURNS),
        (ROUNDED[0], "same", ROUNDED[1]),
        (ROUNDED[0], "same", ROUNDED[2]),
        (ROUNDED[1], "same", ROUNDED[2]),
        (SAID, "conflict", "Gift cards take"),
    )
