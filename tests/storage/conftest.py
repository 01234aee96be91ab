import pytest


@pytest.fixture
def world(world):
    """Without a model, unless a test sets one."""
    world.without_model()
    return world
