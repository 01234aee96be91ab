import pytest

from tests.support.app import Visitor, serving_app


@pytest.fixture
async def root(world):
    async with serving_app(world) as root:
        yield root


@pytest.fixture
async def visit(root):
    """Return a function that opens a new browser, and signs a person in if one is given."""
    visitors = []

    async def visit(person=None):
        visitors.append(visitor := Visitor(root))
        return await visitor.sign_in(person) if person else visitor

    yield visit
    for visitor in visitors:
        await visitor.session.close()


@pytest.fixture
async def app(visit, me):
    return await visit(me)
