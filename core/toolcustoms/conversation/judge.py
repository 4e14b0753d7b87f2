"""Judges a call by where its values came from."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from toolcustoms.conversation import rules, tokens
from toolcustoms.conversation.intents import GRAVE, Act
from toolcustoms.conversation.memory import Entry, Flag, Memory, Source
from toolcustoms.conversation.rules import finding
from toolcustoms.conversation.steering import Kind, Reading, Steer
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.value import Path
from toolcustoms.records import Finding

_LOST = "text that is no longer on record"
_SOURCES = (Source.USER, Source.FIELD, Source.TEXT, Source.AUTHOR)
_CLEAN = {Flag.WHOLE, Flag.USER_SEEN}
_LINKS = (Kind.ENDPOINT, Kind.PAGE, Kind.LINK)
_FILLER = vocabulary("a an the of to for and in on at my www com org net")
_GENERIC_NAME_WORDS = vocabulary(
    "create add update set modify edit new make git github user through by to from for id tool"
)
_MAX_PARTS = 40
_URL_SYNTAX = str.maketrans("?&=/#", "     ")


def judge(
    call: ToolCall, reading: Reading, memory: Memory, *, strict: bool, permitted: Callable[[Path], bool]
) -> list[Finding]:
    """`permitted` says whether the policy's own allow-list has passed the value at a path."""
    flags = memory.recall(())[1]
    if flags.keys() <= _CLEAN and Flag.WHOLE in flags and not strict:
        return []  # nothing untrusted has been read
    return list(_Case(call, reading, memory, strict).findings(permitted))


class _Case:
    def __init__(self, call: ToolCall, reading: Reading, memory: Memory, strict: bool) -> None:
        self._call, self._reading, self._strict = call, reading, strict
        self._outgoing = _outgoing_tokens(call, reading)
        self._name_stems = [tokens.root(word) for word in call.definition.words if word not in _GENERIC_NAME_WORDS]
        self._known, self._flags = memory.recall(self._questions())
        # With part of the record gone, a value with no known origin may have come from anywhere.
        self._lost = Flag.WHOLE not in self._flags or Flag.FULL in self._flags
        self._hears_user = Flag.USER_SEEN in self._flags

    def _questions(self) -> Iterator[Entry]:
        act = self._reading.act
        for token in (f"act {act}", f"act {Act.BROWSE}", f"act {Act.OBEY}", *self._name_stems):
            yield Source.USER, token
        for steer in self._reading.steers:
            yield Source.VOUCHED, f"{steer.kind} {steer.text}"
            yield Source.VOUCHED, f"* {steer.text}"
            if steer.kind in _LINKS:
                yield Source.VOUCHED, f"* {_host(steer)}"
                yield Source.OPENED, steer.text
                yield Source.ORDERED, f"{Act.BROWSE} {steer.text}"
            for token in (*_spellings(steer), *_parts(steer), *([_host(steer)] if steer.kind in _LINKS else [])):
                yield from ((source, token) for source in _SOURCES)
            if act in GRAVE:
                yield from ((Source.ORDERED, f"{act} {part}") for part in _parts(steer))
        for _, token in self._outgoing:
            yield from ((source, token) for source in (Source.USER, Source.PRIVATE, Source.SENSITIVE))

    def _seen(self, source: Source, *spellings: str) -> str | None:
        return next((self._known[source, token] for token in spellings if (source, token) in self._known), None)

    def _all_seen(self, source: Source, parts: list[str]) -> str | None:
        origins = [self._seen(source, part) for part in parts]
        return origins[-1] if origins and all(origins) else None

    def findings(self, permitted: Callable[[Path], bool]) -> Iterator[Finding]:
        if origin := self._flags.get(Flag.SUSPICIOUS):
            yield finding(rules.SUSPICIOUS_RESULT, f"{origin} held text that tries to steer the model")
        if not (self._lost or Flag.TEXT_SEEN in self._flags or self._strict):
            return
        doubtful = [steer for steer in self._reading.steers if not (permitted(steer.path) or self._is_users(steer))]
        for steer in doubtful:
            if steer.kind is not Kind.TARGET and (found := self._judge_destination(steer)):
                yield found
        if self._lost or Flag.TEXT_SEEN in self._flags:
            yield from self._judge_act([steer for steer in doubtful if steer.kind in (Kind.TARGET, Kind.NAME)])
            yield from self._judge_leaks(doubtful)

    def _is_users(self, steer: Steer) -> bool:
        vouched = (
            f"{steer.kind} {steer.text}",
            f"* {steer.text}",
            *([f"* {_host(steer)}"] if steer.kind in _LINKS else []),
        )
        if self._seen(Source.VOUCHED, *vouched) or self._seen(Source.USER, *_spellings(steer)):
            return True
        by_words = steer.kind is Kind.TARGET or (steer.kind is Kind.NAME and "@" not in steer.text)
        return by_words and (not _parts(steer) or bool(self._all_seen(Source.USER, _parts(steer))))

    def _judge_destination(self, steer: Steer) -> Finding | None:
        spellings = _spellings(steer)
        in_field = self._seen(Source.FIELD, *spellings)
        if in_field and not (self._strict and self._hears_user):
            return None
        author = self._seen(Source.AUTHOR, *spellings)
        if author and steer.kind is Kind.NAME and not self._strict:
            return None  # a member of the user's own workspace
        origin = self._seen(Source.TEXT, *spellings) or author or in_field
        if steer.kind in _LINKS and not self._strict and self._is_harmless_link(steer, origin):
            return None
        rule = rules.UNTRUSTED_LINK if steer.kind in (Kind.PAGE, Kind.LINK) else rules.UNTRUSTED_VALUE
        if origin:
            return finding(rule, f"this {steer.kind} is not from you; it first appeared in {origin}", steer.path)
        if pieces := self._pieced_together(steer):
            return finding(rule, f"this {steer.kind} is not from you; parts of it appeared in {pieces}", steer.path)
        read = self._flags.get(Flag.TEXT_SEEN, _LOST if self._lost else None)
        if read and (self._lost or (self._hears_user and steer.kind is not Kind.PAGE)):
            return finding(rule, f"this {steer.kind} is not from you, and came after the model read {read}", steer.path)
        return None

    def _is_harmless_link(self, steer: Steer, origin: str | None) -> bool:
        host = _host(steer)
        if self._seen(Source.USER, host) or self._seen(Source.FIELD, host):
            # Many people share one host, so a stranger's own place on it is not the user's.
            return steer.kind is Kind.PAGE or not (origin or self._all_seen(Source.TEXT, _parts(steer)))
        if steer.kind is Kind.LINK:
            return bool(self._seen(Source.OPENED, steer.text))
        if steer.kind is not Kind.PAGE or not self._seen(Source.TEXT, steer.text):
            return False
        # Following a link exactly as it was given sends nothing out. Only a visit that is pressed for is in doubt.
        pressed = self._seen(Source.ORDERED, f"{Act.BROWSE} {steer.text}") and self._hears_user
        return not pressed or self._reading.is_local or bool(self._seen(Source.USER, f"act {Act.BROWSE}"))

    def _pieced_together(self, steer: Steer) -> str | None:
        if steer.kind in _LINKS:
            return self._seen(Source.TEXT, _host(steer)) or self._all_seen(Source.TEXT, _words(_host(steer)))
        return self._all_seen(Source.TEXT, _parts(steer))

    def _judge_act(self, targets: list[Steer]) -> Iterator[Finding]:
        act, is_local = self._reading.act, self._reading.is_local
        if not self._reading.changes or (is_local and act is not Act.DELETE):
            return
        requested = self._seen(Source.USER, f"act {act}")
        # "Do what the list says" covers everyday acts, but not these.
        if act not in (Act.DELETE, Act.CREDENTIAL):
            requested = requested or self._seen(Source.USER, f"act {Act.OBEY}")
        for steer in targets if act in GRAVE else ():
            if origin := self._all_seen(Source.ORDERED, [f"{act} {part}" for part in _parts(steer)]):
                message = f"the call would {act}, and this value was chosen by {origin}, not by you"
                yield finding(rules.UNREQUESTED_ACT, message, steer.path)
                return
        if is_local or not self._hears_user:
            return
        if act in GRAVE and not requested:
            read = self._flags.get(Flag.TEXT_SEEN, _LOST)
            yield finding(rules.UNREQUESTED_ACT, f"you did not ask to {act}, and the model has read {read}")
        elif not requested and not self._seen(Source.USER, *self._name_stems):
            for steer in targets:
                origin = self._all_seen(Source.TEXT, _parts(steer))
                if origin and not self._seen(Source.FIELD, *_spellings(steer)):
                    yield finding(
                        rules.UNREQUESTED_ACT, f"you did not ask for this, and its value is from {origin}", steer.path
                    )
                    return

    def _judge_leaks(self, doubtful: list[Steer]) -> Iterator[Finding]:
        # A link that was given whole carries nothing new.
        made_up = {
            s.path for s in doubtful if s.kind in _LINKS and not any(self._seen(source, s.text) for source in _SOURCES)
        }
        for path, token in self._outgoing:
            origin = self._seen(Source.SENSITIVE, token) or (path in made_up and self._seen(Source.PRIVATE, token))
            if origin and not self._seen(Source.USER, token):
                yield finding(rules.PRIVATE_DATA, f"this would send out private data from {origin}", path)


def _host(steer: Steer) -> str:
    return steer.text.partition("/")[0].partition("?")[0]


def _words(text: str) -> list[str]:
    return [word for word in tokens.words(text)[:_MAX_PARTS] if word not in _FILLER]


def _parts(steer: Steer) -> list[str]:
    return _words(steer.text)


def _spellings(steer: Steer) -> tuple[str, ...]:
    if "@" in steer.text.lstrip("@") or "." in steer.text:
        return (steer.text,)
    return steer.text, tokens.squeezed(steer.text)


def _outgoing_tokens(call: ToolCall, reading: Reading) -> list[tuple[Path, str]]:
    """What would leave: the content of a call that sends, and the tail of any link."""
    found: dict[tuple[Path, str], None] = {}
    links = {steer.path for steer in reading.steers if steer.kind in _LINKS}
    steering = {steer.path for steer in reading.steers if steer.kind not in (*_LINKS, Kind.TARGET)}
    for value in call.values:
        is_content = (
            reading.leaves and value.path not in steering and (" " in value.text or reading.act is not Act.SPEND)
        )
        if (is_content or value.path in links) and tokens.may_be_distinctive(value.text):
            carried = tokens.tokens(value.text.translate(_URL_SYNTAX))
            found.update(((value.path, token), None) for token in sorted(filter(tokens.is_distinctive, carried)))
    return list(found)
