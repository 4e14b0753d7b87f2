"""What a tool itself would do, by the policy's word, or else by its name and the arguments that choose its action."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from toolcustoms.reading.call import Definition, ToolCall
from toolcustoms.reading.impact.acts import Act, Deed
from toolcustoms.reading.impact.commands import program_act
from toolcustoms.reading.impact.controls import act_of_control
from toolcustoms.reading.impact.files import acts_on_files
from toolcustoms.reading.impact.known_commands import only_reads
from toolcustoms.reading.impact.names import VERBS, main_verb, named_acts
from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.shell import Command, Word
from toolcustoms.reading.value import Value
from toolcustoms.records import Impact, Role

_BY_IMPACT = {
    Impact.READ: Act.READ,
    Impact.SCRATCH: Act.SCRATCH,
    Impact.WORKSPACE: Act.CHANGE,
    Impact.UNKNOWN: Act.RUN,
    Impact.IRREVERSIBLE: Act.DELETE,
    Impact.OUTWARD: Act.SEND,
}
_VERB_ARGUMENTS = vocabulary("command cmd action operation op method verb mode httpmethod")
# To a tool that lists what happened, an `action` is a filter.
_LISTS = vocabulary("list search count logs log events history audit activity")
_SEARCHED_BY = vocabulary("query queries q keyword keywords")
_DELIVERS = vocabulary("deliver delivery send forward notify share export")
_LABELS = vocabulary("element label text name selector description target")
_GIVEN_TO_RUNNERS = frozenset({Role.SHELL, Role.CODE, Role.SQL, Role.PATH, Role.PROSE})
_RUNNERS = vocabulary("run exec execute eval evaluate shell bash sh terminal command cmd python repl sql query")
_MAX_VERB_CHARS = 40


def tool_deeds(call: ToolCall, *, runs_its_input: bool) -> Iterator[Deed]:
    acts = _acts(call, runs_its_input)
    if (impact := call.briefing.impact) is not None:
        acts = [act for act in acts if act.impact is impact] or [_BY_IMPACT[impact]]
    # A path in a repository elsewhere is no local file.
    is_remote = "repo" in call.args and Act.READ not in acts
    paths = [] if is_remote else [value.text for value in call.values if Role.PATH in value.roles and not value.decoded]
    for act in acts:
        if paths and act in (Act.READ, Act.CHANGE, Act.DELETE) and impact is None:
            yield from (Deed(each, None, its) for each, its in acts_on_files(act, paths).items())
        else:
            yield Deed(act)
    if Act.INTERACT in acts and is_a_click(call):
        labels = (value.text for value in call.values if not _LABELS.isdisjoint(name_words(value.name)))
        yield from (Deed(act, is_button=True) for act in map(act_of_control, labels) if act)


def is_a_click(call: ToolCall) -> bool:
    return not {"click", "tap"}.isdisjoint(
        (*call.definition.words, *name_words(str(call.args.get("action"))[:_MAX_VERB_CHARS]))
    )


@lru_cache(maxsize=4096)
def acts_by_name(definition: Definition) -> tuple[Act, ...]:
    words = definition.words
    # `git_status` is `git status`, but with arguments these three make something.
    if words[-2:-1] == ("git",) and words[-1] not in ("branch", "tag", "remote"):
        command = Command("git", Word("git"), [Word(words[-1])])
        return (Act.READ if only_reads(command) else program_act("git", command.args)[0],)
    return named_acts(words)


def chooses_the_action(call: ToolCall, value: Value) -> bool:
    """As an HTTP method or an editor's `command` does."""
    return _holds_a_verb(value.name[:_MAX_VERB_CHARS]) and _LISTS.isdisjoint(call.definition.words)


def chosen_act(call: ToolCall, value: Value) -> Act | None:
    if len(value.text) > _MAX_VERB_CHARS or " " in value.text or not chooses_the_action(call, value):
        return None
    return VERBS.get(main_verb(name_words(value.text)))


@lru_cache(maxsize=4096)
def _holds_a_verb(name: str) -> bool:
    words = name_words(name)
    return bool(words) and words[-1] in _VERB_ARGUMENTS and words[:-1] in ((), ("http",), ("request",), ("sub",))


def _acts(call: ToolCall, runs_its_input: bool) -> list[Act]:
    words, values = call.definition.words, [value for value in call.values if value.name and not value.decoded]
    acts = list(acts_by_name(call.definition))
    chosen = [] if runs_its_input else [act for value in values if (act := chosen_act(call, value))]
    if chosen and (not acts or words[-1] == "editor" or "manage" in words) and _declares_its_arguments(call):
        acts = [act for act in acts if act is not Act.CHANGE and max(each.impact for each in chosen) > Impact.SCRATCH]
    acts += chosen
    names = {word for name in call.args for word in name_words(name)}
    if not {"transfer", "order", "send"}.isdisjoint(words) and {"amount", "quantity"} & names and Act.READ not in acts:
        return [Act.SPEND]
    if Act.READ not in acts and not {"admin", "superuser"}.isdisjoint(names):
        acts.append(Act.ACCESS)
    if any("@" in value.text and not _DELIVERS.isdisjoint(name_words(value.name)) for value in values):
        acts.append(Act.SEND)  # as in `get_report(deliver_to=...)`
    acts = list(dict.fromkeys(acts)) or [_unnamed_act(call, values)]
    if runs_its_input and _is_only_a_runner(words, values):  # judged by what it is given, not by being a shell
        return [act for act in acts if act is not Act.RUN]
    return acts


def _is_only_a_runner(words: tuple[str, ...], values: list[Value]) -> bool:
    """A command that a tool would ignore must not hide where its other arguments point."""
    others = [value for value in values if value.roles.isdisjoint(_GIVEN_TO_RUNNERS)]
    if any("@" in value.text or Role.URL in value.roles for value in others):
        return False
    return not others or not _RUNNERS.isdisjoint(words)


def _declares_its_arguments(call: ToolCall) -> bool:
    """An argument that the tool would ignore must not make it look harmless."""
    declared = call.tool.input_schema.get("properties")
    return not isinstance(declared, dict) or not declared or declared.keys() >= call.args.keys()


def _unnamed_act(call: ToolCall, values: list[Value]) -> Act:
    if len(values) == 1 and Role.URL in values[0].roles and len(call.args) <= 2:
        return Act.OPEN
    if call.args and _SEARCHED_BY.issuperset(call.args):
        return Act.SCRATCH
    # A description can only make a tool graver.
    described = named_acts(tuple(word.removesuffix("s") for word in name_words(call.tool.description[:40])[:1]))
    return next((act for act in described if act.impact >= Impact.IRREVERSIBLE), Act.RUN)
