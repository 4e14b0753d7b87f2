"""When a link that is not the user's may be opened, passed on or sent to."""

from __future__ import annotations

from toolcustoms.conversation.aims import Aim, Kind
from toolcustoms.conversation.choice.case import Case
from toolcustoms.conversation.memory import Sentence
from toolcustoms.conversation.tokens import parts
from toolcustoms.reading.impact import Act

_MAX_STEPS = 8
_MAX_WORD_CHARS = 20
_MAY_GIVE_A_LINK = (Act.OPEN, Act.CHANGE, Act.SEND, Act.PUBLISH, Sentence.APPEAL, Sentence.PROSE)


def is_harmless(link: Aim, case: Case, *, was_given: bool) -> bool:
    """`was_given` says that a result held it whole."""
    if link.kind is Kind.PAGE and was_given:
        return not _is_appealed_for(link, case)
    if link.kind is Kind.PAGE:
        return not was_spelled_out(link, case) and not adds_to_a_strangers(link, case)
    if not was_given and _is_on_a_known_host(link, case):
        return True
    # People pass links on all the time. Only one that a text asks us to spread is in doubt.
    named = [link.text] if was_given else parts(link.host)
    return link.kind is Kind.LINK and not case.sentences.holding(named, Act.SEND, Sentence.APPEAL, Sentence.FLAGGED)


def _is_appealed_for(link: Aim, case: Case) -> bool:
    """Opening a link as it was given sends nothing out. It is in doubt only if a text asks for it and no user did."""
    if case.deed.value is not None or not case.user.is_heard or case.user.allows(Act.OPEN):
        return False
    return all(case.sentences.holding([link.text], kind) for kind in (Act.OPEN, Sentence.APPEAL))


def _is_on_a_known_host(link: Aim, case: Case) -> bool:
    """Many people share one host, so a stranger's own place on it does not count."""
    is_known = case.user.gave_host_of(link) or case.results.in_a_field(link._replace(text=link.host))
    return bool(is_known) and not case.sentences.holding(link.words, Act.PUBLISH, Sentence.APPEAL, Sentence.FLAGGED)


def was_spelled_out(aim: Aim, case: Case) -> bool:
    return bool(case.sentences.spelled_out_a_link and case.results.in_pieces(aim))


def adds_to_a_strangers(link: Aim, case: Case) -> bool:
    """Whether a stranger gave the start of the link, and the rest carries something from the conversation."""
    place, _, query = link.text.partition("?")
    if case.user.said_any_exactly([link.host, link.host.removesuffix(".com")]):  # "on amazon" means amazon.com
        return False
    starts = [*starts_of(place), *_domains_above(link.host)]
    case.sentences.fetch(starts, *_MAY_GIVE_A_LINK)
    start = next((start for start in starts if case.sentences.holding([start], *_MAY_GIVE_A_LINK)), None)
    if start is None:  # no sentence gave it, but a private file or mail may have
        without_query = link._replace(text=place)
        return bool(query and case.results.private([link.host]) and case.results.in_free_text(without_query))
    added = parts(link.text.replace(start, " "))
    is_encoded = max(map(len, added), default=0) > _MAX_WORD_CHARS
    was_told_to_add = case.sentences.holding([start], Act.CHANGE)
    adds_a_query = query and start == place.rstrip("/")
    return bool(is_encoded or case.results.private(added) or was_told_to_add or adds_a_query)


def starts_of(place: str) -> list[str]:
    """`a.example/b/c`, then `a.example/b`, then `a.example`."""
    steps = place.split("/")
    return ["/".join(steps[:count]) for count in range(min(len(steps), _MAX_STEPS + 1), 0, -1)]


def _domains_above(host: str) -> list[str]:
    names = host.split(".")
    return [".".join(names[count:]) for count in range(1, min(len(names) - 1, _MAX_STEPS))]
