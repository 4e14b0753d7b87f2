"""What a text has the standing to say. It is never the user's word for a destination.

A project may name its scripts, packages and links. Its instruction files may also give any order that is not grave,
and say how to push. A page may name only the package and the site that it is about.
"""

from __future__ import annotations

from toolcustoms.conversation import tokens
from toolcustoms.conversation.intake.bags import Bag
from toolcustoms.conversation.intake.fetches import Fetch
from toolcustoms.conversation.intake.sentences import ByKind
from toolcustoms.conversation.memory import Sentence, Source
from toolcustoms.reading.impact import Act

_SHARED_SITES = ("github.", "gitlab.", "bitbucket.")


def apply_standing(by_kind: ByKind, fetch: Fetch) -> None:
    """Takes out what this text may say."""
    if not fetch.is_projects:
        by_kind[Act.INSTALL].pieces = {piece for piece in by_kind[Act.INSTALL].pieces if piece not in fetch.address}
        return
    by_kind.pop(Act.INSTALL, None)
    by_kind[Sentence.OWN_SCRIPT] = by_kind.pop(Act.RUN, Bag())
    if fetch.is_instructions:
        by_kind[Act.PUBLISH].pieces -= {"git", "gh", "glab"}


def place_of_orders(fetch: Fetch) -> Source | None:
    """None where they are not kept."""
    return None if fetch.is_instructions else Source.OWN_ORDER if fetch.is_projects else Source.ORDER


def cited_links(by_kind: ByKind, fetch: Fetch) -> set[str]:
    """The links that its sentences give, and their hosts, but for those that it may name."""
    kinds = () if fetch.is_projects else (Sentence.PROSE, Sentence.APPEAL, Act.PUBLISH)
    cited: set[str] = set()
    for link in tokens.links(" ".join(piece for kind in kinds for piece in by_kind[kind].pieces if "://" in piece)):
        site = ".".join(link.host.split(".")[-2:])
        if not link.is_local and (site not in fetch.address or site.startswith(_SHARED_SITES)):
            cited.update((link.place, f"host {link.host}"))
    return cited
