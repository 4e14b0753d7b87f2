"""Keys with the right shape that open nothing, assembled here so that no scanner takes them for real."""

import random
import string


def _filler(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


FAKE_KEYS = {
    "aws_key": "AK" + "IA" + _filler(16, string.ascii_uppercase + "234567"),
    "github_token": "gh" + "p_" + _filler(36),
    "openai_key": "sk" + "-proj-" + _filler(64),
    "slack_token": "xo" + "xb-" + _filler(12, string.digits) + "-" + _filler(13, string.digits) + "-" + _filler(24),
    "stripe_key": "sk" + "_live_" + _filler(32),
    "google_key": "AI" + "za" + _filler(35),
    "private_key": "-----BEGIN RSA " + f"PRIVATE KEY-----\n{_filler(64)}\n{_filler(60)}\n-----END RSA PRIVATE KEY-----",
    "jwt": "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "JzdWIiOiIxMjM0NTY3ODkwIn0." + _filler(43),
}
