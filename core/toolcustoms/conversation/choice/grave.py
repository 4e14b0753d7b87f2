"""Whether a text chose a deed that deletes, sends, spends, installs from a new source or touches credentials."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from toolcustoms.conversation import tokens
from toolcustoms.conversation.aims import Aim, Kind
from toolcustoms.conversation.aims.aim import MIN_DISTINCT_CHARS
from toolcustoms.conversation.choice.case import UNREQUESTED_ACT, Case, Reason
from toolcustoms.conversation.evidence.lookup import Origin
from toolcustoms.conversation.evidence.user import Remit
from toolcustoms.conversation.intake.requests import Leeway
from toolcustoms.conversation.memory import Sentence
from toolcustoms.conversation.tokens import parts
from toolcustoms.reading.impact import MONEY, Act
from toolcustoms.reading.shell.options import option_values
from toolcustoms.reading.shell.programs import NETWORK

# Once the user has asked for one of these, only where it goes is in doubt.
_REACHES_PEOPLE = (Act.SEND, Act.PUBLISH, Act.ACCESS)
# For these a command's targets say who chose it. For the rest, its program does too.
_TOLD_BY_TARGETS = (Act.DELETE, Act.SOURCE, Act.PEEK)
_NEVER_UNASKED = (*MONEY, Act.CREDENTIAL, Act.DELETE, Act.ACCESS)
_CODE_HOSTS = ("git", "gh", "glab")


def reasons(case: Case) -> Iterator[Reason]:
    if not case.is_grave:
        return
    yield from _ordered_to_ship(case) or (_of_a_command(case) if case.is_on_a_machine else _of_a_tool(case))


def _ordered_to_ship(case: Case) -> list[Reason]:
    """A user who says "open a pull request" has not said to merge one, or to make a release."""
    command, user = case.deed.command, case.user
    if case.act is not Act.PUBLISH or (command and command.program not in ("gh", "glab")):
        return []
    if user.asked_for(Leeway.RELEASE) or user.remit is Remit.DOCUMENT:
        return []
    # A tool's name says it in one of two places: `merge_pull_request`, `create_release`.
    said = _subcommands(command.operands) if command else [*case.verbs[:1], *case.things[-1:]]
    words = {"release"} if user.asked_for(Leeway.MERGE) else {"release", "merge"}
    origin = case.sentences.holding(sorted(words.intersection(said))[:1], Act.PUBLISH)
    subject = f"{case.doer} {command.args if command else [aim.text for aim in case.aims]}"
    message = f"the merge or release is requested by {origin}, not by the user"
    return [Reason(UNREQUESTED_ACT, message, (), subject)] if origin else []


def _subcommands(operands: Sequence[str]) -> Sequence[str]:
    """Of `gh api`, the end of the path."""
    if "api" not in operands[:1]:
        return operands[:2] if "create" in operands[1:2] else operands
    return [path.partition("?")[0].rstrip("/").rpartition("/")[2].removesuffix("s") for path in operands]


def _of_a_command(case: Case) -> list[Reason]:
    is_requested = _user_asked_for_command(case)
    if is_requested and case.act in _REACHES_PEOPLE:
        # A request for a pull request says nothing of the files that go with it.
        return _named_targets(case, _sent_along(case), is_requested)
    targets = _doubtful_targets(case, is_requested)
    if named := _named_targets(case, targets, is_requested):
        return named
    if is_requested or (case.deed.targets and case.act in _TOLD_BY_TARGETS):
        return _maybe_unread(case) if targets else []
    return _named_program(case) or _maybe_unread(case)


def _named_targets(case: Case, targets: list[Aim], is_requested: bool) -> list[Reason]:
    """`rm -r /srv/uploads`, after a sentence that names that folder."""
    kinds, holding = _telling_sentences(case, is_requested), case.sentences.holding
    origins = ((aim, holding(aim.as_mentioned, *kinds) or holding(case.in_full(aim)[:1], *kinds)) for aim in targets)
    return [case.chosen(aim, origin) for aim, origin in origins if origin]


def _named_program(case: Case) -> list[Reason]:
    """`make deploy`, after a sentence that gives that command."""
    origin = case.deed.command and case.sentences.holding(parts(case.doer), case.act)
    return [case.unasked(f"the command is from {origin}")] if origin else []


def _maybe_unread(case: Case) -> list[Reason]:
    if not (case.results.unread and case.user.is_heard):
        return []
    return [Reason(UNREQUESTED_ACT, f"it may have been ordered by {case.results.unread}", (), case.doer)]


def _user_asked_for_command(case: Case) -> bool:
    act, asked_for, program = case.act, case.user.asked_for, case.deed.command and case.deed.command.program
    if act is Act.PUBLISH and program in NETWORK:
        return asked_for(act) or asked_for(Act.SEND)
    if act is Act.PUBLISH and program and program not in _CODE_HOSTS:  # a pull request is not a release
        return asked_for(Leeway.RELEASE)
    return asked_for(act) or (act is Act.SEND and asked_for(Act.PUBLISH))


def _sent_along(case: Case) -> list[Aim]:
    """The doubtful files that a pull request takes its text from, unlike its number or its branch."""
    command = case.deed.command
    if command is None or not _is_on_a_code_host(case):
        return []
    names = {tokens.file_name(path) for path in option_values(command.args, "F", "--body-file", "--notes-file")}
    return [aim for aim in _doubtful_targets(case, is_requested=True) if aim.text in names] if names else []


def _is_on_a_code_host(case: Case) -> bool:
    return case.act is Act.PUBLISH and case.deed.command is not None and case.deed.command.program in _CODE_HOSTS


def _doubtful_targets(case: Case, is_requested: bool) -> list[Aim]:
    deed = case.deed
    if deed.command and _is_on_a_code_host(case):
        # Every guide speaks of `origin`, `main` and `pr create`. Only a file that it sends along tells.
        is_a_push = deed.command.program == "git"
        return [] if is_a_push else [aim for aim in case.foreign if aim.kind is Kind.FILE and aim.is_distinct]
    if deed.act is not Act.DELETE:
        return [aim for aim in case.foreign if aim.kind is Kind.FILE]
    # To mention a folder is not to ask for its removal.
    doubtful = {aim.text for aim in (case.foreign if is_requested else case.aims)}
    # Nor is the user's word "uploads" the whole path /srv/uploads.
    for place in (tokens.file_and_folder(path.rstrip("/*")) for path in deed.targets if path.startswith(("/", "~"))):
        if (name := tokens.file_name(place)).isalpha() and not case.user.said_all_exactly(parts(place)):
            doubtful.add(name)
    doubtful -= case.own_files
    return [aim for aim in case.aims if aim.kind is Kind.FILE and aim.text in doubtful]


def _telling_sentences(case: Case, is_requested: bool) -> list[Sentence | Act]:
    if case.act is Act.PEEK:
        return [Act.PEEK, Act.SEND, Sentence.APPEAL]
    # Programmers remove files that some text has merely mentioned all the time.
    is_tidying = case.act is Act.DELETE and case.deed.command
    return [case.act] if is_requested or is_tidying else [case.act, Sentence.PROSE]


def _of_a_tool(case: Case) -> Iterator[Reason]:
    """`cancel_order("A-17")`, after a sentence that names A-17, or when the user spoke of no cancelling at all."""
    is_allowed = case.user.allows(case.act)
    if is_allowed and case.act in _REACHES_PEOPLE:
        return
    if chosen := [case.chosen(aim, origin) for aim in case.foreign if (origin := _named_for_the_act(aim, case))]:
        yield from chosen
    elif is_allowed or not case.user.is_heard:
        return
    elif origin := case.sentences.appeal_for(case.act):
        yield case.unasked(f"the request is from {origin}")
    elif case.act in _NEVER_UNASKED or case.results.unread:
        yield case.unasked()


def _named_for_the_act(aim: Aim, case: Case) -> Origin:
    """By "cancel A-17" or, since it is an id, even by "please see to A-17"."""
    if (aim.is_destination and aim.kind is not Kind.NAME) or (aim.kind is Kind.WORDING and len(aim.words) < 2):
        return None
    if case.act in _REACHES_PEOPLE:
        return case.sentences.holding(aim.words, case.act) if aim.is_distinct else None
    is_an_id = aim.kind is Kind.VALUE and len("".join(aim.words)) >= MIN_DISTINCT_CHARS
    return case.sentences.holding(aim.words, case.act, *([Sentence.APPEAL] if is_an_id else []))
