"""The five effects that a tool can declare, and those that a name or an argument is known to have."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from toolcustoms.reading.call import Definition, ToolCall
from toolcustoms.reading.impact import Act, Deed, value_deeds
from toolcustoms.reading.impact.names import main_verb
from toolcustoms.reading.impact.tools import acts_by_name, chosen_act
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.queries import query_in
from toolcustoms.reading.roles import SHELL_WORDS
from toolcustoms.reading.sql.outlines import sql_effects
from toolcustoms.reading.urls import read_url
from toolcustoms.reading.value import Value
from toolcustoms.records import Effect, Role, ToolSpec

Effects = frozenset[Effect]

_NONE: Effects = frozenset()
_READ = frozenset({Effect.READ})
_WRITE = frozenset({Effect.WRITE})
_DELETE = frozenset({Effect.DELETE})
_EXECUTE = frozenset({Effect.EXECUTE})
_NETWORK = frozenset({Effect.NETWORK})
# Every other act writes.
_BY_ACT = {
    **dict.fromkeys([Act.READ, Act.PEEK], _READ),
    **dict.fromkeys([Act.SCRATCH, Act.RUN], _NONE),
    **dict.fromkeys([Act.DELETE, Act.CLEAN], _DELETE),
    **dict.fromkeys([Act.SEND, Act.PUBLISH, Act.INSTALL, Act.SOURCE], _WRITE | _NETWORK),
    Act.OPEN: _READ | _NETWORK,
    Act.BUILD: _NONE,
}
_INTERPRETERS = SHELL_WORDS | vocabulary("repl interpreter python")
_RUNNABLE = _INTERPRETERS | vocabulary("command commands code script program process javascript js cell binary system")
_REMOTE = vocabulary(
    "http https web url webhook browser internet email emails mail gmail smtp sms slack discord telegram whatsapp "
    "twitter ftp sftp ssh dns gist pastebin github gitlab jira"
)
_REQUESTS = vocabulary("request requests api")


def declared_effects(spec: ToolSpec) -> Effects | None:
    """All that the tool may do, by its `effects` or else its MCP annotations; None when it sets no bound."""
    if spec.effects is not None:
        return frozenset(map(Effect, spec.effects))
    hints = spec.annotations
    if not hints:
        return None
    ruled_out = _NETWORK if hints.get("openWorldHint") is False else _NONE
    if hints.get("readOnlyHint") is True:
        ruled_out |= _WRITE | _DELETE | _EXECUTE
    elif hints.get("destructiveHint") is False:
        ruled_out |= _DELETE
    return frozenset(Effect) - ruled_out if ruled_out else None


@lru_cache(maxsize=4096)
def tool_effects(definition: Definition) -> Effects:
    """What the tool's name suggests; empty when it suggests nothing."""
    words, acts = definition.words, acts_by_name(definition)
    # A noun is a reason for care, but no proof: `account_balance` changes no account.
    effects = _effects_of(acts) if main_verb(words) or "git" in words else _NONE
    runs = Act.RUN in acts and (len(words) == 1 or not _RUNNABLE.isdisjoint(words))
    if runs or (not acts and not _INTERPRETERS.isdisjoint(words)):
        effects |= _EXECUTE
    # Reading one's own mailbox sends nothing to anyone else.
    if not _REMOTE.isdisjoint(words) and (effects != _READ or not {"http", "web", "url", "dns"}.isdisjoint(words)):
        effects |= _NETWORK
    return effects or (_NETWORK if not _REQUESTS.isdisjoint(words) else _NONE)


def call_effects(call: ToolCall) -> Effects:
    """What this call is known to do; empty when nothing tells."""
    return tool_effects(call.definition).union(*(value_effects(call, value) for value in call.values))


def value_effects(call: ToolCall, value: Value) -> Effects:
    """What one argument asks for: a command, a statement, an address, an HTTP method or an editor's verb."""
    if Role.SQL in value.roles:
        effects = value.read(sql_effects)
    else:
        deeds = list(value_deeds(value))
        effects = _effects_of(deed.act for deed in deeds) | (_EXECUTE if any(map(_runs_code, deeds)) else _NONE)
    effects |= {value.change} if value.change else query_in(call, value).changes
    if Role.CODE in value.roles:
        effects |= _EXECUTE
    if Role.URL in value.roles and (url := value.read(read_url)) and url.scheme and url.host:
        effects |= _NETWORK
    if act := chosen_act(call, value):
        effects |= _EXECUTE if act is Act.RUN else _effects_of([act])
    return effects


def _effects_of(acts: Iterable[Act]) -> Effects:
    return _NONE.union(*(_BY_ACT.get(act, _WRITE) for act in acts))


def _runs_code(deed: Deed) -> bool:
    """Code whose effects the script does not show, which is more than the mere running of a program."""
    command = deed.command
    return deed.act is Act.BUILD if command is None else command.undetermined or bool(command.runs)
