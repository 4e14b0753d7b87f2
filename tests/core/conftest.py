import pytest

from toolcustoms import Customs, Finding


def by_level(call):
    """Raises whatever severity the call's `level` argument names."""
    if "level" in call.args:
        yield Finding(detector="test", rule="test.level", severity=call.args["level"], message="as told", where="level")


@pytest.fixture
def make_customs():
    return lambda **options: Customs(detectors=[by_level], **options)


@pytest.fixture
def customs(make_customs):
    return make_customs()
