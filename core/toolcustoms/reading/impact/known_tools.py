"""The shapes of a tool's name that an allow-list recognises. Any other name may mean anything."""

from __future__ import annotations

import re
from enum import Enum, auto
from itertools import pairwise

from toolcustoms.reading.impact.acts import Act
from toolcustoms.reading.impact.names import JOINERS, VERBS, Words, has_a_changing_verb
from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.roles import DATABASES
from toolcustoms.records import Impact


class Input(Enum):
    """What a tool may be given to run."""

    COMMAND = auto()
    QUERY = auto()
    ACTION = auto()


_NAMESPACE = re.compile(r"__|[./:]")
_PADDING = vocabulary("tool mcp")

_READS = vocabulary(
    "get describe retrieve fetch find inspect ls grep calculate compare analyze analyse summarize summarise explain"
)
# These are nouns too, so the verb may be another word: `search_index_rebuild`, `refresh_view`.
_READS_OR_THINGS = vocabulary("list read search view show lookup")
_READS_WHEN_FIRST = vocabulary(
    "query count check diff estimate validate preview parse browse navigate visit scrape crawl ping is has cat head "
    "tail glob stat"
)
_THINGS = vocabulary(
    "file directory folder tree content text data metadata info detail history status summary schema code page email "
    "message document record table log report graph"
)
_PREPOSITIONS = vocabulary("by for from in of with")
_OTHER_CHANGES = vocabulary(
    "accept acknowledge activate attach block build clone compact deactivate decrement detach dismiss duplicate empty "
    "expire export flush follow generate hide increment initialize invalidate join leave link make migrate mute new "
    "optimize pause pin populate promote quarantine rebuild refresh reindex reload renew reorder repair resolve resume "
    "retry rotate seed shuffle sort suspend sync trigger trim unblock unfollow unpin upgrade"
)

_RUNS = vocabulary("run exec execute")
_RUNNERS = {
    Input.COMMAND: vocabulary("shell bash sh zsh ssh terminal command commands cmd cli script"),
    Input.QUERY: DATABASES | vocabulary("query queries statement graphql gql"),
    Input.ACTION: vocabulary("http https api rest request requests"),
}
_MANNERS = _RUNS | vocabulary("read readonly only select raw local system in call")
PROGRAMS = vocabulary(
    "git gh glab svn hg make just cargo go npm npx pnpm yarn pip uv mvn gradle docker podman kubectl helm terraform "
    "aws gcloud az systemctl apt brew rsync tar sed awk"
)


def own_words(name: str) -> Words:
    """Without the server or module that the tool belongs to."""
    words = name_words(_NAMESPACE.split(name[-200:])[-1])
    return tuple(word for word in words if word not in _PADDING) or words


def is_a_reader(words: Words) -> bool:
    """`[service] verb [object]`, with one verb that is known to read."""
    verbs = _READS | _READS_OR_THINGS
    if has_a_changing_verb(words) or any(word in JOINERS and then not in verbs for word, then in pairwise(words)):
        return False
    at = next((at for at, word in enumerate(words) if word in verbs or (not at and word in _READS_WHEN_FIRST)), None)
    if at is None or not JOINERS.isdisjoint(words[:at]):
        return False
    if not _READS.isdisjoint(words):
        return True
    # What stands first or last could be the verb, unless it is plainly a thing.
    rest, last = words[at + 1 :], words[-1]
    is_thing = last in _THINGS or (last.endswith("s") and not last.endswith("ss")) or not _PREPOSITIONS.isdisjoint(rest)
    return (len(rest) <= 1 or is_thing) and not any(map(_may_change, (*words[:at], *rest[-1:])))


def _may_change(word: str) -> bool:
    return word in _OTHER_CHANGES or VERBS.get(word, Act.READ).impact > Impact.SCRATCH


def inputs_run_by(words: Words) -> frozenset[Input]:
    """What a tool such as `bash`, `http_request` or `acme_run_sql` does no more than run."""
    at = next((at for at, word in enumerate(words[:-1]) if word in _RUNS), 0)
    if not words or any(map(_may_change, words[:at])):
        return frozenset()
    things = set(words[at:]) - _MANNERS
    if not things and (at or _RUNS.isdisjoint(words)):
        return frozenset()
    return frozenset(kind for kind, known in _RUNNERS.items() if things <= known)
