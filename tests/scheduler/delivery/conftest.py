import pytest


@pytest.fixture(autouse=True)
def model_only_if_asked_for(request):
    if "world" in request.fixturenames and "model" not in request.fixturenames:
        request.getfixturevalue("world").without_model()


@pytest.fixture
def model(world):
    world.with_model()
    return world.model
