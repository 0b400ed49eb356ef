"""Carts. Every amount is in cents."""

from . import cache

MAX_QUANTITY = 99


class Cart:
    def __init__(self):
        self.lines = {}

    def add(self, sku, quantity=1):
        self.lines[sku] = min(self.lines.get(sku, 0) + quantity, MAX_QUANTITY)

    def total(self, discount_percent=0, tax_percent=8):
        subtotal = sum(cache.get(f"price:{sku}") * count for sku, count in self.lines.items())
        discounted = subtotal * (100 - discount_percent) // 100
        return discounted + discounted * tax_percent // 100
