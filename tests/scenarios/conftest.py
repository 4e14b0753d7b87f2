import pytest

from tests.scenarios.drivers import DRIVERS, PAUSING_DRIVERS


@pytest.fixture(params=DRIVERS, ids=lambda driver: driver.name)
def driver(request):
    return request.param


@pytest.fixture(params=[driver for driver in DRIVERS if driver.screens_definitions], ids=lambda driver: driver.name)
def screening_driver(request):
    return request.param


@pytest.fixture(params=[driver for driver in DRIVERS if driver.screens_results], ids=lambda driver: driver.name)
def result_driver(request):
    return request.param


@pytest.fixture(params=[driver for driver in DRIVERS if driver.tracks_origins], ids=lambda driver: driver.name)
def tracking_driver(request):
    return request.param


@pytest.fixture(params=PAUSING_DRIVERS, ids=lambda driver: driver.name)
def pausing(request):
    return request.param


@pytest.fixture(params=[driver for driver in PAUSING_DRIVERS if driver.can_edit], ids=lambda driver: driver.name)
def editing(request):
    return request.param
