"""Placing and refunding orders."""

from . import cache

CHARGE_ATTEMPTS = 3


def place_order(cart, gateway, stock):
    stock.reserve(cart.lines)
    for _ in range(CHARGE_ATTEMPTS):
        try:
            return gateway.charge(cart.total())
        except TimeoutError:
            continue
    raise RuntimeError("the payment gateway did not answer")


def refund(order, gateway):
    gateway.refund(order.charge_id, order.total)
    cache.invalidate(f"order:{order.id}")
