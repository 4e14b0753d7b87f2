"""Where notices go, and in what form. A receiver's address can be a secret, so it is never shown."""

from __future__ import annotations

import base64
import hmac
import html
import json
import re
import time
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request

from toolcustoms.gate import context_text, label
from toolcustoms_web.display.text import as_json
from toolcustoms_web.notices.notice import Notice

_MIN_SECRET_BYTES = 24
_URL = re.compile(r"https?://[!-;=?-{}~]+")  # printable ASCII, but for the three that end a link in Slack
_HEADERS = {"Content-Type": "application/json", "User-Agent": "toolcustoms-web"}
_SLACK_LINE_CHARS, _SLACK_TEXT_CHARS = 600, 3000


def checked_url(name: str, url: str) -> str:
    try:
        parts = urlsplit(url := url.strip())
        if _URL.fullmatch(url) and parts.hostname and parts.port != 0 and "@" not in parts.netloc:
            return url
    except (AttributeError, ValueError):
        pass
    raise ValueError(f"{name} must be an http:// or https:// address, percent-encoded and with no user name")


class Webhook:
    """Signed as Standard Webhooks says. `secret` is `whsec_` and then random bytes in base64."""

    def __init__(self, url: str, *, secret: str, include_args: bool = False) -> None:
        self.url, self._include_args = checked_url("a webhook's URL", url), include_args
        try:
            encoded = secret.strip().removeprefix("whsec_").rstrip("=")
            self._key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        except (AttributeError, ValueError):
            self._key = b""
        if len(self._key) < _MIN_SECRET_BYTES:
            raise ValueError(
                f"a webhook's secret must be whsec_ and at least {_MIN_SECRET_BYTES} random bytes in base64"
            )

    def request(self, notice: Notice) -> Request:
        body, now = json.dumps(notice.to_dict(include_args=self._include_args)), str(int(time.time()))
        signature = base64.b64encode(hmac.digest(self._key, f"{notice.id}.{now}.{body}".encode(), "sha256")).decode()
        signed = {"webhook-id": notice.id, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}
        return Request(self.url, body.encode(), _HEADERS | signed)


class Slack:
    """An incoming webhook."""

    def __init__(self, url: str, *, include_args: bool = False) -> None:
        self.url, self._include_args = checked_url("Slack's URL", url), include_args

    def request(self, notice: Notice) -> Request:
        headline = "A tool call needs approval" if notice.kind == "opened" else f"Approval request {notice.answer}"
        # Only our own words are mrkdwn. The rest is plain_text, in which nothing is a mention, a link or a format.
        ours = f"*{headline}*  <{html.escape(notice.url, quote=False)}|Open it>"
        message: dict[str, Any] = {
            "text": headline,
            "blocks": [
                {"type": "section", "text": {"type": "mrkdwn", "text": ours, "verbatim": True}},
                {"type": "section", "text": {"type": "plain_text", "text": self._facts(notice), "emoji": False}},
            ],
            "unfurl_links": False,
            "unfurl_media": False,
        }
        return Request(self.url, json.dumps(message).encode(), _HEADERS)

    def _facts(self, notice: Notice) -> str:
        ask = notice.ask
        facts = {
            "Tool": ask.tool,
            "By": ask.approval.by if ask.approval is not None else None,
            "Why": ", ".join(notice.rules),
            "For": ", ".join(f"{key} {context_text(value)}" for key, value in ask.context.items()),
            "Arguments": as_json(ask.args, indent=None) if self._include_args and ask.has_args else None,
        }
        lines = (f"{name}: {label(text, _SLACK_LINE_CHARS)}" for name, text in facts.items() if text)
        return re.sub(r"&\w*$", "", html.escape("\n".join(lines), quote=False)[:_SLACK_TEXT_CHARS])
