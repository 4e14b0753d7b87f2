import pytest

from toolcustoms import Customs, Finding


@pytest.fixture
def seen():
    return []


@pytest.fixture
def ran():
    return []


@pytest.fixture
def customs(seen):
    def words(call):
        seen.append(call)
        if "outage" in repr(call.args):
            raise OSError
        for word, severity in [("forbidden", "high"), ("risky", "medium")]:
            if word in repr(call.args):
                yield Finding(detector="words", rule=f"words.{word}", severity=severity, message="a listed word")

    return Customs(detectors=[words])


@pytest.fixture
def note(ran):
    async def note(text: str) -> str:
        """Keep a note."""
        ran.append(text)
        return "kept"

    return note
