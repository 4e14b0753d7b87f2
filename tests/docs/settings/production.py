import os
from unittest import mock


def setting():
    with mock.patch.dict(os.environ, {"CUSTOMS_STORE": "customs.db", "CUSTOMS_DIGEST_KEY": os.urandom(32).hex()}):
        yield {}
