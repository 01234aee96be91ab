import pytest


@pytest.fixture(autouse=True)
def no_model(request):
    """Everything in this folder works without one."""
    if "world" in request.fixturenames:
        request.getfixturevalue("world").without_model()
