import pytest

from tests.redis_server import RedisServer
from toolcustoms import MemoryStore
from toolcustoms.stores import open_store


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


def _place(request, tmp_path):
    return request.getfixturevalue("redis_server").url if request.param == "redis" else str(tmp_path / "audit.db")


@pytest.fixture(params=["sqlite", "redis"])
def place(request, tmp_path):
    """Where a durable store is."""
    return _place(request, tmp_path)


@pytest.fixture(params=["memory", "sqlite", "redis"])
def store(request, tmp_path):
    opened = MemoryStore() if request.param == "memory" else open_store(_place(request, tmp_path))
    yield opened
    opened.close()
