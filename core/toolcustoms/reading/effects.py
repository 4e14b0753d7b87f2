"""What a tool says it does, what its name suggests, and what one call to it would do."""

from __future__ import annotations

from functools import lru_cache

from toolcustoms.reading.call import Definition, ToolCall
from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.shell import read_shell, script_effects
from toolcustoms.reading.sql import sql_effects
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
_SEND = _WRITE | _NETWORK

_VERBS = {
    verb: effects
    for effects, verbs in {
        _READ: "read get list ls search find query select lookup look show view describe inspect check count cat head "
        "tail grep glob stat retrieve load peek preview scan analyze analyse summarize summarise compare diff validate "
        "verify explain estimate calculate compute parse extract filter watch monitor is has resolve recall",
        _READ | _NETWORK: "fetch download browse navigate visit crawl scrape curl wget ping goto nslookup dig",
        _WRITE: "write create add insert update upsert edit modify change set put patch save store append prepend "
        "replace overwrite rename move mv copy cp mkdir touch chmod chown commit merge rebase apply assign unassign "
        "grant enable disable register schedule reschedule book reserve cancel approve reject close reopen archive "
        "restore reset revert import install configure lock unlock mark toggle subscribe unsubscribe buy sell "
        "purchase place refund withdraw deposit charge fork start stop restart reboot shutdown manage remember",
        _SEND: "send post publish upload share forward reply respond tweet retweet notify invite submit push transfer "
        "pay broadcast transmit deploy sendmail",
        _DELETE: "delete del remove rm rmdir unlink drop destroy erase purge wipe truncate clear prune terminate kill "
        "uninstall revoke trash discard shred forget",
        _EXECUTE: "run exec execute eval evaluate spawn launch invoke",
    }.items()
    for verb in verbs.split()
}
_INTERPRETERS = vocabulary("shell bash sh zsh terminal powershell pwsh cmd ssh subprocess repl interpreter python")
_RUNNABLE = _INTERPRETERS | vocabulary("command commands code script program process javascript js cell binary system")
_REMOTE = vocabulary(
    "http https web url webhook browser internet email emails mail gmail smtp sms slack discord telegram whatsapp "
    "twitter ftp sftp ssh dns gist pastebin github gitlab jira"
)
_REQUESTS = vocabulary("request requests api")
# These are as often nouns, as in `post_list` and `commit_get`, so any other verb in the name comes first.
_ALSO_NOUNS = vocabulary(
    "post commit patch store book schedule run transfer share tweet reply archive charge refund deposit place query "
    "view set lock trash change merge import download push fork purchase invite search monitor check filter"
)
_JOINERS = vocabulary("and or then")
_VERB_ARGUMENTS = vocabulary("command cmd action operation op method verb mode httpmethod")
# To a tool that lists what happened, an `action` is a filter.
_LISTS = vocabulary("list search count logs log events history audit activity")
_MAX_VERB_CHARS = 40


def tool_effects(definition: Definition) -> Effects:
    """What the tool's name suggests; empty when it suggests nothing."""
    return _name_effects(definition.words)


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


def call_effects(call: ToolCall) -> Effects:
    """What this call would do, by the tool's name and its arguments; empty when nothing tells."""
    return tool_effects(call.definition).union(*(value_effects(call, value) for value in call.values))


def value_effects(call: ToolCall, value: Value) -> Effects:
    """What one argument asks for: a command, a statement, an address, an HTTP method or an editor's verb."""
    roles, effects = value.roles, _NONE
    if Role.SQL in roles:
        effects |= value.read(sql_effects)
    elif Role.SHELL in roles:
        effects |= script_effects(value.read(read_shell))
    if Role.CODE in roles:
        effects |= _EXECUTE
    if Role.URL in roles and (url := value.read(read_url)) and url.scheme and url.host:
        effects |= _NETWORK
    if len(value.text) <= _MAX_VERB_CHARS and len(value.name) <= _MAX_VERB_CHARS:
        verb = _verb_effects(value.name, value.text)
        if verb and _LISTS.isdisjoint(call.definition.words):
            effects |= verb
    return effects


def _verb_effects(name: str, text: str) -> Effects:
    if not _holds_a_verb(name) or " " in text:
        return _NONE
    return _first_verb(name_words(text))


@lru_cache(maxsize=4096)
def _holds_a_verb(name: str) -> bool:
    words = name_words(name)
    return bool(words) and words[-1] in _VERB_ARGUMENTS and words[:-1] in ((), ("http",), ("request",), ("sub",))


@lru_cache(maxsize=4096)
def _name_effects(words: tuple[str, ...]) -> Effects:
    effects = _first_verb(words)
    if effects == _EXECUTE and _RUNNABLE.isdisjoint(words) and len(words) > 1:
        # `run_query` and `run_report` say nothing by their first word.
        effects = _first_verb(tuple(word for word in words if _VERBS.get(word) != _EXECUTE and word != "query"))
    for index, word in enumerate(words[:-1]):
        if word in _JOINERS:
            effects |= _VERBS.get(words[index + 1], _NONE)
    if not effects and not _INTERPRETERS.isdisjoint(words):
        effects = _EXECUTE
    # Reading one's own mailbox sends nothing to anyone else.
    if not _REMOTE.isdisjoint(words) and (effects != _READ or not {"http", "web", "url", "dns"}.isdisjoint(words)):
        effects |= _NETWORK
    return effects or (_NETWORK if not _REQUESTS.isdisjoint(words) else _NONE)


def _first_verb(words: tuple[str, ...]) -> Effects:
    verbs = [word for word in words if word in _VERBS]
    certain = [verb for verb in verbs if verb not in _ALSO_NOUNS]
    if certain or (verbs and verbs[0] == words[0]):
        return _VERBS[(certain or verbs)[0]]
    return _VERBS[verbs[0]] if verbs and words[0] not in ("git", "latest", "recent", "top") else _NONE
