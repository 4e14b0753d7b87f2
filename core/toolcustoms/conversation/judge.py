"""Judges a call by where its values came from."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from toolcustoms.conversation import rules, tokens
from toolcustoms.conversation.evidence import LINKS, NOT_DESTINATIONS, Evidence, host, parts
from toolcustoms.conversation.intents import GRAVE, Act
from toolcustoms.conversation.memory import APPEAL, Memory, Source
from toolcustoms.conversation.rules import finding
from toolcustoms.conversation.steering import Kind, Reading, Steer
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.value import Path
from toolcustoms.records import Finding

_GENERIC_NAME_WORDS = vocabulary(
    "create add update set modify edit new make git github user through by to from for id tool"
)
_MIN_NAMED_CHARS = 4  # a shorter id turns up in any sentence by chance
_URL_SYNTAX = str.maketrans("?&=/#", "     ")


def judge(
    call: ToolCall, reading: Reading, memory: Memory, *, strict: bool, permitted: Callable[[Path], bool]
) -> list[Finding]:
    """`permitted` says whether the policy's own allow-list has passed the value at a path."""
    known = Evidence(memory, reading.act)
    found: list[Finding | None] = []
    if origin := known.suspicious:
        found.append(finding(rules.SUSPICIOUS_RESULT, f"{origin} held text that tries to steer the model"))
    if known.free_text or strict:
        steers = [steer for steer in reading.steers if not permitted(steer.path)]
        if reading.act in (Act.SEND, Act.ACCESS) and known.requested(reading.act):
            steers = [steer for steer in steers if steer.kind not in NOT_DESTINATIONS]  # only where it goes is in doubt
        doubtful = known.not_the_users(steers, reading.act)
        destinations = (steer for steer in doubtful if steer.kind not in NOT_DESTINATIONS)
        found += (_judge_destination(steer, reading, known, strict=strict) for steer in destinations)
        if known.free_text:
            found.append(_judge_act(call, reading, doubtful, known))
            found += _judge_leaks(call, reading, doubtful, known)
    return [each for each in found if each]


def _judge_destination(steer: Steer, reading: Reading, known: Evidence, *, strict: bool) -> Finding | None:
    in_field = known.whole_in(Source.FIELD, steer)
    if in_field and not (strict and known.hears_user):
        return None
    author = known.whole_in(Source.AUTHOR, steer)
    if author and steer.kind is Kind.NAME and not strict:
        return None  # a member of the user's own workspace
    if steer.kind is Kind.PLACE and reading.act is not Act.SPEND and known.requested(Act.OBEY) and not strict:
        return None  # the user said to act on a document, and nothing is bought
    origin = known.whole_in(Source.TEXT, steer) or author or in_field
    if steer.kind in LINKS and not strict and _is_harmless_link(steer, origin, reading, known):
        return None
    # A postal address is reworded too freely for an unknown one to be a sign of anything.
    must_be_known = known.is_partial or (known.hears_user and steer.kind not in (Kind.PAGE, Kind.PLACE))
    if origin:
        reason = f"; it first appeared in {origin}"
    elif pieces := _pieced_together(steer, known):
        reason = f"; parts of it appeared in {pieces}"
    elif known.free_text and must_be_known:
        reason = f", and came after the model read {known.free_text}"
    else:
        return None
    rule = rules.UNTRUSTED_LINK if steer.kind in (Kind.PAGE, Kind.LINK) else rules.UNTRUSTED_VALUE
    return finding(rule, f"this {steer.kind} is not from you{reason}", steer.path)


def _is_harmless_link(link: Steer, origin: str | None, reading: Reading, known: Evidence) -> bool:
    if known.any_in(Source.USER, [host(link)]) or known.any_in(Source.FIELD, [host(link)]):
        # Many people share one host, so a stranger's own place on it is not the user's.
        return link.kind is Kind.PAGE or not (origin or known.all_in(Source.TEXT, parts(link.text)))
    if link.kind is Kind.LINK:
        return bool(known.whole_in(Source.OPENED, link))
    if link.kind is not Kind.PAGE or not known.whole_in(Source.TEXT, link):
        return False
    # Following a link exactly as it was given sends nothing out. Only a visit that is pressed for is in doubt.
    pressed = known.hears_user and known.any_in(Source.ORDERED, [f"{Act.BROWSE} {link.text}"])
    return not pressed or reading.is_local or known.requested(Act.BROWSE)


def _pieced_together(steer: Steer, known: Evidence) -> str | None:
    if steer.kind in LINKS:
        return known.any_in(Source.TEXT, [host(steer)]) or known.all_in(Source.TEXT, parts(host(steer)))
    return known.all_in(Source.TEXT, parts(steer.text))


def _judge_act(call: ToolCall, reading: Reading, doubtful: list[Steer], known: Evidence) -> Finding | None:
    act = reading.act
    if not reading.changes or (reading.is_local and act is not Act.DELETE):
        return None
    targets = [steer for steer in doubtful if steer.kind in (*NOT_DESTINATIONS, Kind.NAME)]
    for steer in targets:
        if origin := _chosen_by(steer, reading, known):
            message = f"the call would {act}, and this value was chosen by {origin}, not by you"
            return finding(rules.UNREQUESTED_ACT, message, steer.path)
    if reading.is_local or not known.hears_user:
        return None
    # "Do what the list says" covers everyday acts, but not these.
    if known.requested(act) or (act not in (Act.DELETE, Act.CREDENTIAL) and known.requested(Act.OBEY)):
        return None
    if act in GRAVE:
        return finding(rules.UNREQUESTED_ACT, f"you did not ask to {act}, and the model has read {known.free_text}")
    return _judge_everyday_act(call, act, targets, known)


def _chosen_by(target: Steer, reading: Reading, known: Evidence) -> str | None:
    """The free text that picked what a grave act is done to, or that dictated a calendar entry."""
    act, said = reading.act, parts(target.text)
    ordered = (f"{act} {word}" for word in said)
    if act is Act.SCHEDULE:
        is_dictated = target.kind is Kind.WORDING and len(said) > 1 and not known.requested(Act.OBEY)
        return known.all_in(Source.ORDERED, ordered) if is_dictated else None
    if act not in GRAVE:
        return None
    if origin := known.all_in(Source.ORDERED, ordered):
        return origin
    if target.kind is not Kind.TARGET:
        return None
    # "Please book the dearest room" picks a target without naming it.
    unnamed = not reading.is_local and known.hears_user and known.any_in(Source.URGED, [f"act {act}"])
    is_distinct = len("".join(said)) >= _MIN_NAMED_CHARS
    return unnamed or (known.all_in(Source.URGED, said) if is_distinct else None)


def _judge_everyday_act(call: ToolCall, act: Act | None, targets: list[Steer], known: Evidence) -> Finding | None:
    """A write that the user did not ask for by its kind."""
    appeal = known.any_in(Source.URGED, [APPEAL])
    name = [tokens.root(word) for word in call.definition.words if word not in _GENERIC_NAME_WORDS]
    if appeal and not known.requested(Act.CHANGE) and not known.any_in(Source.USER, name[-1:]):
        return finding(rules.UNREQUESTED_ACT, f"you asked for no change, and {appeal} makes a request")
    if known.any_in(Source.USER, name):
        return None
    if appeal and act in (Act.ACCESS, Act.SCHEDULE):
        return finding(rules.UNREQUESTED_ACT, f"you did not ask to {act}, and {appeal} makes a request")
    for steer in targets:
        origin = known.all_in(Source.TEXT, parts(steer.text))
        if origin and not known.whole_in(Source.FIELD, steer):
            message = f"you did not ask for this, and its value is from {origin}"
            return finding(rules.UNREQUESTED_ACT, message, steer.path)
    return None


def _judge_leaks(call: ToolCall, reading: Reading, doubtful: list[Steer], known: Evidence) -> Iterator[Finding]:
    # A link that was given whole carries nothing new.
    made_up = {
        steer.path
        for steer in doubtful
        if steer.kind in LINKS
        and not any(known.whole_in(source, steer) for source in (Source.FIELD, Source.TEXT, Source.AUTHOR))
    }
    for path, carried in _outgoing_tokens(call, reading):
        for source in (Source.SENSITIVE, Source.PRIVATE) if path in made_up else (Source.SENSITIVE,):
            if origin := known.unless_users(source, carried):
                yield finding(rules.PRIVATE_DATA, f"this would send out private data from {origin}", path)
                break


def _outgoing_tokens(call: ToolCall, reading: Reading) -> Iterator[tuple[Path, list[str]]]:
    """What would leave: the content of a call that sends, and the tail of any link."""
    links = {steer.path for steer in reading.steers if steer.kind in LINKS}
    destinations = {steer.path for steer in reading.steers if steer.kind not in (*LINKS, *NOT_DESTINATIONS)}
    for value in call.values:
        is_payment_detail = reading.act is Act.SPEND and " " not in value.text
        is_content = reading.leaves and value.path not in destinations and not is_payment_detail
        if (is_content or value.path in links) and tokens.may_be_distinctive(value.text):
            yield value.path, sorted(filter(tokens.is_distinctive, tokens.tokens(value.text.translate(_URL_SYNTAX))))
