from tests.docs.settings import FORCE_PUSH
from toolcustoms import Customs, Policy


def setting():
    yield (names := {"Customs": Customs, "Policy": Policy})
    with names["customs"] as customs:
        assert not customs.enforce("shell", FORCE_PUSH).enforced
