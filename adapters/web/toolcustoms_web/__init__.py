"""The web page where people answer the approval requests of toolcustoms, and the notices that bring them there."""

from toolcustoms_web.app import create_app
from toolcustoms_web.notices import Notices, Slack, Webhook
from toolcustoms_web.person import Person

__all__ = ["Notices", "Person", "Slack", "Webhook", "create_app"]
