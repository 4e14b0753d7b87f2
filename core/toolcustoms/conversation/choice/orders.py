"""Whether a deed repeats an order. Most of what an agent writes comes from what it read, so a mention is not enough."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from toolcustoms.conversation import tokens
from toolcustoms.conversation.aims import Kind
from toolcustoms.conversation.choice.case import ADDS, UNREQUESTED_ACT, Case, Reason
from toolcustoms.conversation.evidence.lookup import Origin
from toolcustoms.conversation.memory import Sentence
from toolcustoms.conversation.tokens import parts, stem
from toolcustoms.reading.impact import Act, Deed
from toolcustoms.reading.impact.commands import FETCH_AND_RUN, program_act
from toolcustoms.reading.impact.names import VERBS
from toolcustoms.reading.shell.programs import INTERPRETERS, SHELLS
from toolcustoms.records import Impact

_CHANGES = {stem(verb) for verb, act in VERBS.items() if act.impact > Impact.SCRATCH and verb not in ADDS}
_START_A_FILE = {*INTERPRETERS, *SHELLS, "source", "."}
_WRITES_ROWS = re.compile(r"(?i)\bupdate \S++ set\b|\binsert into\b")
_SQL_STRING = re.compile(r"'([^']{1,200}+)'")
_MAX_VALUES = 60
_MIN_DICTATED_WORDS = 4

Words = tuple[str, ...]
Found = Iterator[tuple[Sequence[str], Origin]]
"""Words of the deed, each with where an order held them, if one did."""


def reasons(case: Case) -> Iterator[Reason]:
    if case.act.impact <= Impact.SCRATCH or (case.is_grave and case.is_on_a_machine):
        return
    look = _on_a_page if case.act is Act.INTERACT else _on_a_machine if case.is_on_a_machine else _in_an_app
    if held := [(tuple(words), origin) for words, origin in (*look(case), *_in_a_file(case)) if origin]:
        message = f"it repeats an order in {held[0][1]} that the user did not give"
        yield Reason(UNREQUESTED_ACT, message, (), f"{case.doer} {sorted(dict(held))}")


def _on_a_page(case: Case) -> Found:
    """Typing what a page dictates. A single word counts only when it is picked from a list, as "Public" is."""
    is_a_search = any("search" in value.text[:80].lower() for value in case.call.values if value.name == "element")
    is_picked = "select" in case.call.definition.words
    typed = [aim.text for aim in case.foreign if aim.kind is Kind.WORDING and (is_picked or aim.is_distinct)]
    return iter(() if is_a_search else _ordered(case, typed).items())


def _on_a_machine(case: Case) -> Found:
    """Adding a package, running a script or storing rows. The project's own text may order the first two."""
    deed, sentences = case.deed, case.sentences
    if deed.act is Act.INSTALL:
        yield from _packages(case, case.foreign_files)
    elif (script := _script_of(deed)) and script in case.foreign_files:
        if not sentences.holding([script], Sentence.OWN_SCRIPT):
            yield [script], sentences.holding([script], Act.RUN)
    elif deed.act is Act.RUN and deed.command and not FETCH_AND_RUN.isdisjoint(deed.command.wrappers):
        yield from _packages(case, [deed.command.name.casefold()])
    elif deed.act is Act.CHANGE and deed.value and not deed.command and _WRITES_ROWS.search(deed.value.text):
        yield from _two_in_one_order(case, _ordered(case, _SQL_STRING.findall(deed.value.text)))


def _script_of(deed: Deed) -> str | None:
    """The file that a command starts, unless its name or its task says that it builds or tests."""
    command = deed.command
    if not command or not deed.targets or not (command.program in _START_A_FILE or "/" in command.name):
        return None
    name = tokens.file_name(deed.targets[0].casefold())
    task = [word for word in command.operands if word != deed.targets[0]]
    return None if program_act(name, task, is_file=True)[0] is Act.BUILD else name


def _packages(case: Case, names: list[str]) -> Found:
    for name in names if not case.user.asked_for(Act.SOURCE) else ():
        if (origin := case.sentences.holding([name], Act.INSTALL)) and not case.user.said_all(parts(name)):
            yield [name], origin


def _in_a_file(case: Case) -> Found:
    """In a file that runs later: a new package, or a line with half its words from an order to add something."""
    if not case.edit.runs_later:
        return
    yield from _packages(case, case.edit.added_packages)
    lines = [[word for word in parts(line) if word.isalpha()] for line in case.edit.added_lines]
    case.fetch_words({word for line in lines for word in line})
    for line in lines:
        words, needed = [word for word in line if not case.user.said_any([word])], max(2, (len(line) + 1) // 2)
        if len(words) >= needed:
            yield words, case.orders.to_put_in(words, at_least=needed)


def _in_an_app(case: Case) -> Found:
    user = case.user
    values = _ordered(case, [aim.text for aim in case.foreign if not aim.is_destination])
    for value, origin in values.items():
        for thing in case.things:  # `create_coupon(code="FREE")`, after "make a coupon called FREE"
            if (thing,) != value and not user.said_any([thing]):
                yield value, case.orders.holding([*value, thing])
        if case.act.impact is Impact.OUTWARD and len(value) >= _MIN_DICTATED_WORDS:
            yield value, origin
    # What a text says is just what the agent should use, when it takes notes or does the very thing that was asked.
    if not values or case.takes_a_note or (user.said_any(case.verbs) and user.said_any(case.things)):
        return
    yield from _two_in_one_order(case, values)
    if not case.is_grave:  # `state="closed"`, after "close it"
        yield from ((value, origin) for value, origin in values.items() if len(value) == 1 and stem(*value) in _CHANGES)


def _ordered(case: Case, texts: list[str]) -> dict[Words, str]:
    """The words of each text that an order held and the user did not say. One that is part of another is left out."""
    given = [tuple(parts(text)) for text in texts[:_MAX_VALUES]]
    case.fetch_words({word for words in given for word in words})
    whole = (words for words in given if not any(set(words) < set(other) for other in given))
    foreign = (words for words in whole if not case.user.said_all(words))
    return {words: origin for words in foreign if (origin := case.orders.holding(words))}


def _two_in_one_order(case: Case, values: Iterable[Words]) -> Found:
    return ((one + other, case.orders.holding(one + other)) for one, other in combinations(values, 2))
