import base64
import os

from toolcustoms import Customs


def setting():
    ran = []
    # Nothing asks, so nothing is sent.
    addresses = {"slack_url": "https://slack.example.invalid/", "webhook_url": "https://hooks.example.invalid/"}
    secret = "whsec_" + base64.b64encode(os.urandom(32)).decode()
    yield {"customs": Customs(), "secret": secret, "run_the_application": lambda: ran.append(True), **addresses}
    assert ran == [True]
