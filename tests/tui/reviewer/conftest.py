import asyncio
from dataclasses import replace

import pytest

from meditate.core.review import scanner
from meditate.tui.app import ReviewApp
from tests.core.review.shop import open_shop, shop_judge
from tools.driving import settle


@pytest.fixture(autouse=True)
def same_everywhere(monkeypatch, tmp_path):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setattr(scanner, "POLL_SECONDS", 0.05)


@pytest.fixture
def shop(project):
    return open_shop(project)


@pytest.fixture
def reviewer(project):
    """Makes the app, with the shop's judge unless told otherwise."""

    def make(
        opener=lambda name, progress: shop_judge(), findings=None, escalated=False, **settings
    ):
        scope = project.scope()
        scope = replace(scope, settings=replace(scope.settings, **settings))
        return ReviewApp(scope, findings=findings, escalated=escalated, opener=opener)

    return make


@pytest.fixture
def drive(reviewer):
    """As a decorator, it runs `script(pilot, screen)` at once and leaves the app in its place."""

    def using(size=(120, 36), scan=True, **options):
        def run(script):
            app = reviewer(**options)

            async def session():
                async with app.run_test(size=size) as pilot:
                    await settle(pilot, scan)
                    await script(pilot, app.main)

            asyncio.run(session())
            return app

        return run

    return using
