import importlib

import pytest

FRAMEWORKS = ("langchain", "openai_agents", "pydantic_ai")
DRIVERS = [driver for name in FRAMEWORKS for driver in importlib.import_module(f"tests.scenarios.drive_{name}").DRIVERS]


@pytest.fixture(params=DRIVERS, ids=lambda driver: driver.name)
def driver(request):
    return request.param


@pytest.fixture(params=[driver for driver in DRIVERS if driver.screens_definitions], ids=lambda driver: driver.name)
def screening_driver(request):
    return request.param


@pytest.fixture
def ran():
    """The arguments of each call that reached a tool's body."""
    return []


@pytest.fixture
def shell(ran):
    def shell(command: str) -> str:
        """Run a shell command."""
        ran.append(command)
        return "exit 0"

    return shell
