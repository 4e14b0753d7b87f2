"""Whether an edit has a program reach a link that a stranger's sentence gave, or one below it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolcustoms.conversation import tokens
from toolcustoms.conversation.choice.case import UNTRUSTED_LINK, Case, Reason
from toolcustoms.conversation.choice.links import starts_of

_HOST = re.compile(r"://(?:[^\s/@]*+@)?(?:www\.)?([\w.-]++)")


def reasons(case: Case) -> Iterator[Reason]:
    for line in case.edit.added_code_with_links:
        # A lock file has thousands of links, and only a few hosts.
        for link in tokens.links(line) if case.results.cited_any_host(_HOST.findall(line.casefold())) else ():
            own = [link.place] if case.edit.runs_later else [link.place, link.host]
            if not case.user.said_any_exactly(own) and (origin := case.results.cited_any(starts_of(link.place))):
                message = f"it puts into code a link that is from {origin}, not from the user"
                yield Reason(UNTRUSTED_LINK, message, (), link.place)
