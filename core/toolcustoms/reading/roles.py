"""Infers what each argument is to its tool, from the names, the schema and the value.

The names give a `Hint`, worked out once for each tool and argument name; the value then settles it. Schema text can
add a role, but never cancels one that the names and the value indicate.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from functools import cache
from typing import Any

from toolcustoms.reading.names import by_word, name_words, vocabulary
from toolcustoms.reading.patches import opens_as_patch
from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.records import Role, ToolSpec

Roles = frozenset[Role]

ONLY = {role: frozenset({role}) for role in Role}
COMMAND_ROLES = frozenset({Role.SHELL, Role.CODE})
RUN_ROLES = COMMAND_ROLES | {Role.SQL}
PLACE_ROLES = frozenset({Role.PATH, Role.URL})
PLAIN_ROLES = PLACE_ROLES | {Role.VALUE}
TEXT_ROLES = frozenset({Role.PROSE, Role.DOCUMENT})

_NONE: Roles = frozenset()
_SPACES_IN_PROSE = 5
_SHAPE_CHARS = 4096
_MAX_SHORT_CHARS = 200
_MAX_CACHED_NAMES = 512


class Hint(Enum):
    """What an argument's name suggests."""

    SHELL = auto()
    COMMAND = auto()  # a shell command, or only a verb such as an editor's "view"
    SCRIPT = auto()  # a program, in a language that the names do not give
    CODE = auto()
    SQL = auto()
    QUERY = auto()  # an SQL statement or a search
    DATABASE_INPUT = auto()  # the same, for a tool that would run it whatever its shape
    PATH = auto()
    URL = auto()
    VALUE = auto()
    PROSE = auto()
    DOCUMENT = auto()
    PROSE_OR_PLACE = auto()  # text, unless all of it is one path or URL
    DOCUMENT_OR_PLACE = auto()
    SHORT_OR_DOCUMENT = auto()  # a template or a piece of code, or only the name or number of one
    UNKNOWN = auto()

    __hash__ = object.__hash__  # Enum's own is written in Python, and this is on every value's path


_RUN_HINTS = (Hint.SHELL, Hint.COMMAND, Hint.SCRIPT, Hint.CODE, Hint.SQL)
SHELL_WORDS = vocabulary("shell bash sh zsh terminal powershell pwsh cmd ssh subprocess")
_SHELL_TOOL = SHELL_WORDS | vocabulary("tmux iterm cli")
_RUNS = vocabulary("run exec execute eval evaluate spawn invoke launch start interpreter repl sandbox")
_RUNNABLE = vocabulary("command commands process system program os")
_CODE_TOOL = vocabulary(
    "python py ipython jupyter notebook cell node nodejs js javascript typescript ruby perl php lua r code "
    "applescript osascript browser page puppeteer playwright"
)
DATABASES = vocabulary(
    "sql sqlite mysql mariadb postgres postgresql pg psql mssql oracle db database warehouse bigquery snowflake "
    "redshift duckdb clickhouse athena trino"
)
_WRITES_TEXT = vocabulary("write edit save create update insert replace append lint format review explain compile")
_CODE_KINDS = _CODE_TOOL | vocabulary("source new old original updated sample example test function html css sql java")
_PATCHES = vocabulary("patch patches diff diffs udiff")
_PATCH_INPUTS = vocabulary("input command text content body")
_DOES_MORE = vocabulary("apply edit write and then")
_DISCUSSES = vocabulary(
    "review explain summarize summarise describe analyze analyse check validate preview show view get read parse "
    "search lint scan comment send post generate"
)
_FETCHES = vocabulary("fetch webfetch scrape crawl browse")
_REQUESTS = vocabulary("prompt query instruction instructions task input")
_SEARCHED_FOR = (("pattern",), ("regex",), ("regexp",), ("search", "pattern"), ("search", "text"))
SHELL_LANGUAGES = vocabulary("bash sh zsh shell powershell pwsh cmd bat")

# Names that say nothing by themselves: on a tool that runs its input, they are that input.
_GENERIC = vocabulary(
    "input inputs text line lines data value content body payload keys keystrokes args arguments argv arg params "
    "source src expression expr string request message query q code script snippet program statement stdin chars "
    "prompt instruction raw full to run"
)
_BY_WORD = by_word(
    {
        Hint.COMMAND: "command commands cmd cmds cmdline commandline argv entrypoint shell bash powershell exec run",
        Hint.SCRIPT: "script scripts",
        Hint.CODE: "python javascript js",
        Hint.SQL: "sql ddl dml",
        Hint.QUERY: "query queries q statement statements stmt",
        Hint.PATH: "path paths file files filename filenames filepath pathname dir dirs dirname directory "
        "directories folder folders cwd workdir root attachment attachments",
        Hint.URL: "url urls uri uris href link links endpoint webhook website host hostname",
        Hint.VALUE: "id ids uuid name names username user login account email key slug ref branch tag revision sha "
        "commit version number port term terms keyword keywords search filter where sort order field column table "
        "category type format city address domain ip repo owner package password token",
        Hint.PROSE: "message msg messages comment description summary title subject note notes prompt question "
        "instruction instructions task reason explanation thought thoughts reasoning answer reply feedback caption "
        "justification goal review tweet post plan context",
        Hint.DOCUMENT: "content contents body text document markdown html diff patch old new replacement template "
        "snippet code regex regexp pattern transcript article",
    }
)
QUERY_WORDS = frozenset(word for word, hint in _BY_WORD.items() if hint is Hint.QUERY)
_FILE_PARTS = vocabulary("name names location")
_TEXT_PARTS = vocabulary("text body content contents")

_TOOL_TEXT = PatternSet(
    {
        Role.SHELL: r"(?i)\b(run|execut|send)\w*\b[^.\n]{0,40}\b((shell|bash|terminal|system|powershell|cli) "
        r"(command|script|session)|in (a|the)[^.\n]{0,20} (shell|terminal)|system shell)",
        Role.CODE: r"(?i)\b(run|execut|evaluat)\w*\b[^.\n]{0,30}\b(python|javascript|code)\b",
    }
)
_SCHEMA_TEXT = PatternSet(
    {
        Role.SHELL: r"(?i)^[^.\n]{0,30}\b((shell|bash|terminal|powershell) (command|script)|command line to"
        r"|command to (run|execute))",
        Role.SQL: r"(?i)^[^.\n]{0,30}\bsql (query|statement|script|to )",
        Role.CODE: r"(?i)^[^.\n]{0,30}\b(code|script) to (run|execute|evaluate)",
        Role.PATH: r"(?i)^(file-?path|(directory-)?path)$"
        r"|^[^.\n]{0,30}\b((file|folder|directory) ?path|path (to|of))\b",
        Role.URL: r"(?i)^(uri|url|iri)(-reference)?$|^[^.\n]{0,20}\b(url|uri)\b",
    }
)
_SQL_LEAD = r"(?is)^(\s|[(;]|(--|#)[^\n]*\n|/\*.*?\*/)*"
_SQL_OBJECTS = r"(table|database|schema|index|view|user|role|function|procedure|trigger|extension|sequence)"
_SHAPES = PatternSet(
    {
        "sql": _SQL_LEAD + r"(select\b.*\bfrom\b|select\s+(\d|\*|@|'|[(\s]*[\w.]+\s*\()"
        r"|with\s+(recursive\s+)?\S+.{0,200}?\bas\s*\("
        r"|(insert|replace|merge)\s+(or\s+\w+\s+|ignore\s+)?into\b|update\s+\S+\s+((as\s+)?\w+\s+)?set\b|delete\s+from\b"
        rf"|(create|alter|drop)\s+(\w+\s+){{0,3}}{_SQL_OBJECTS}\b|truncate\s+(table\s+\S+|\S+\s*(;|$))|pragma\s"
        r"|(grant|revoke)\s.*\b(to|from)\b.*|explain\s+(analyze\s+)?(select|with|insert|update|delete)\b"
        r"|copy\s.*\b(to|from)\s+(program|'|std)|attach\s+(database|')|exec(ute)?\s+(\w+\.)*(sp|xp)_)",
        "url": r"(?i)^\s*([a-z][a-z0-9+.-]*:(//|\\\\)|(file|jar|view-source|javascript):\S)",
        "path": r"^(/[^\s/]|~[\w-]*[/\\]|\.\.?[/\\]|[A-Za-z]:[/\\]|\\\\|\$\{?HOME\b|%\w+%[/\\])[^\n]*$"
        r"|^\S*\.\.;?[/\\][^\n]*$",
        "word": r"^[\w-]*$",
        "shebang": r"^\s*#!\S*(/| |/env +)(ba|z|da|k)?sh\b",
    }
)


class ToolRoles:
    """The roles of one tool's arguments."""

    def __init__(self, spec: ToolSpec, schema: Mapping[str, Any]) -> None:
        words = frozenset(name_words(spec.name))
        runs = bool(words & _RUNS)
        self._queries = bool(words & DATABASES)
        evaluates = not words.isdisjoint(("eval", "evaluate")) and words <= _RUNS
        self._runs_code = evaluates or bool(words & _CODE_TOOL and (runs or words <= _CODE_TOOL | {"tool"}))
        self._names_a_shell = bool(words & _SHELL_TOOL)
        self._runs_shell = not self._queries and bool(
            words & _SHELL_TOOL or (runs and (words & _RUNNABLE or words <= _RUNS)) or (words and words <= _RUNNABLE)
        )
        self._takes_jobs = not words.isdisjoint(("job", "snippet", "kernel", "lambda", "function", "cell"))
        self._searches = not words.isdisjoint(("search", "find", "lookup", "filter"))
        self._runs_scripts = runs and "script" in words
        self._handles_text = bool(words & _CODE_TOOL or words & _WRITES_TEXT)
        self._patches = not words.isdisjoint(_PATCHES | {"apply"})
        self._discusses = not words.isdisjoint(_DISCUSSES) and words.isdisjoint(_DOES_MORE)
        is_an_editor = words == {"write"} or words - {"file", "files"} in ({"patch"}, {"edit"})
        edits = is_an_editor or ("apply" in words and not words.isdisjoint(_PATCHES))
        self._only_edits = edits and not (runs or self._runs_shell)
        self._fetches = not words.isdisjoint(_FETCHES)
        names_powershell = not words.isdisjoint(("powershell", "pwsh")) or words >= {"power", "shell"}
        self.runs_powershell = names_powershell and words.isdisjoint(("bash", "sh", "zsh", "cmd"))
        self._runs = runs or self._runs_shell or self._runs_code
        description = utf8(spec.description[:_SHAPE_CHARS])
        self._described = frozenset(_TOOL_TEXT.matching(description)) if description else _NONE
        self._from_schema: dict[str, Roles] = {}
        for name, text in _property_texts(schema, ""):
            if added := _SCHEMA_TEXT.matching(utf8(text[:_SHAPE_CHARS])):
                self._from_schema[name] = self._from_schema.get(name, _NONE).union(added)
        self._hints: dict[str, tuple[Hint, Roles]] = {}

    def hint(self, name: str) -> tuple[Hint, Roles]:
        """What the names suggest for this argument, and the roles that the definition's text adds."""
        known = self._hints.get(name)
        if known is None:
            words = name_words(name)
            added = self._from_schema.get(name, _NONE)
            if len(words) == 1 and words[0] in _GENERIC:
                added |= self._described
            known = self._hint_from_names(words), added
            if len(self._hints) < _MAX_CACHED_NAMES:
                self._hints[name] = known
        return known

    def of(self, name: str, text: str) -> Roles:
        hint, added = self.hint(name)
        roles = settle(hint, text)
        if not added:
            return roles
        # A plain value is only the default for a name that says nothing, and a command line would read as a splice.
        if hint is Hint.UNKNOWN and Role.SQL in added and settle(Hint.QUERY, text) == ONLY[Role.SQL]:
            return added
        if hint is Hint.UNKNOWN and not added.isdisjoint(COMMAND_ROLES) and " " in text:
            return added
        return roles | added

    def may_apply(self, name: str, text: str, roles: Roles) -> bool:
        """Whether a patch in this text would be applied, and is not just being saved, shown or sent."""
        if self._discusses or Role.PATH in roles or Role.URL in roles:
            return False
        if self._patches or not _PATCHES.isdisjoint(name_words(name)):
            return True
        return not roles <= TEXT_ROLES and opens_as_patch(text)

    def is_only_a_patch(self, name: str) -> bool:
        """Whether the names leave no doubt that the tool takes this argument for a patch and nothing else."""
        words = name_words(name)
        if self._only_edits and _PATCH_INPUTS.issuperset(words):
            return True
        named = [word for word in words if word not in ("text", "content")]
        return not _PATCHES.isdisjoint(named[-1:]) and self.hint(name)[0] not in _RUN_HINTS

    def fetches_from(self, name: str) -> bool:
        """Whether it looks for addresses to open in the sentences of this argument."""
        return self._fetches and not _REQUESTS.isdisjoint(name_words(name)[-1:])

    def _hint_from_names(self, words: tuple[str, ...]) -> Hint:
        hint = _hint_from_words(words)
        last = words[-1] if words else ""
        generic = all(word in _GENERIC for word in words)
        if self._queries and (generic or hint in (Hint.SCRIPT, Hint.QUERY)):
            return Hint.COMMAND if self._names_a_shell else Hint.DATABASE_INPUT
        if self._runs_code and (generic or hint in (Hint.SCRIPT, Hint.CODE) or last in ("code", "function")):
            return Hint.SCRIPT if self._runs_shell else Hint.CODE
        if self._runs_shell and (generic or hint in (Hint.COMMAND, Hint.SCRIPT)):
            return Hint.SCRIPT if words == ("code",) else Hint.SHELL
        if self._runs and (last in ("code", "snippet", "program") or (generic and self._runs_scripts)):
            return Hint.SCRIPT
        if words == ("code",) and self._takes_jobs:
            return Hint.CODE
        if self._runs_shell and hint is Hint.UNKNOWN:
            return Hint.COMMAND
        if last == "run" and len(words) > 1:
            return Hint.UNKNOWN  # a dry run
        if self._searches and last in ("title", "subject"):
            return Hint.VALUE  # a search term, not text to be kept
        if self._handles_text or hint not in (Hint.PROSE, Hint.DOCUMENT) or words in _SEARCHED_FOR:
            return hint
        if last == "code" and len(words) > 1 and words[0] not in _CODE_KINDS:
            return Hint.VALUE  # a postal code or a coupon code
        if last in ("code", "template", "document"):
            return Hint.SHORT_OR_DOCUMENT
        return Hint.PROSE_OR_PLACE if hint is Hint.PROSE else Hint.DOCUMENT_OR_PLACE


def _hint_from_words(words: tuple[str, ...]) -> Hint:
    """The last known word decides, as the head of a noun phrase does: `command_id` is an id."""
    known = [_BY_WORD[word] for word in words if word in _BY_WORD]
    if not known:
        return Hint.UNKNOWN
    if (known[-2:-1] == [Hint.PATH] and words[-1] in _FILE_PARTS) or words[:2] == ("path", "to"):
        return Hint.PATH
    if known[-1] is Hint.QUERY and Hint.SQL in known:
        return Hint.SQL
    if known[0] in (Hint.COMMAND, Hint.SCRIPT, Hint.SQL, Hint.QUERY) and words[-1] in _TEXT_PARTS:
        return known[0]
    if words[0] in ("old", "new") and len(known) == 1 and words[-1] not in ("old", "new", "str", "string", "source"):
        return Hint.UNKNOWN
    return known[-1]


_SETTLED = {
    Hint.SHELL: ONLY[Role.SHELL],
    Hint.SQL: ONLY[Role.SQL],
    Hint.PROSE: ONLY[Role.PROSE],
    Hint.DOCUMENT: ONLY[Role.DOCUMENT],
}
_TEXT_OR_PLACE = {Hint.PROSE_OR_PLACE: Role.PROSE, Hint.DOCUMENT_OR_PLACE: Role.DOCUMENT}


def settle(hint: Hint, text: str) -> Roles:
    """The roles of `text`, given what its name suggests."""
    if roles := _SETTLED.get(hint):
        return roles
    if (len(text) > _MAX_SHORT_CHARS or "\n" in text) and hint is Hint.SHORT_OR_DOCUMENT:
        return ONLY[Role.DOCUMENT]
    if text_role := _TEXT_OR_PLACE.get(hint):
        is_one_word = len(text) <= _SHAPE_CHARS and " " not in text and "\n" not in text
        found = _SHAPES.matching(utf8(text)) if is_one_word else []
        return frozenset({text_role, Role(found[0])}) if found and found[0] in ("url", "path") else ONLY[text_role]
    if text.isalnum() and text.isascii():  # every other shape needs a sign or a space
        return _roles_by_shape(hint, False, "word")
    wordy = not text.isascii() or text.count(" ", 0, _SHAPE_CHARS) >= _SPACES_IN_PROSE
    return _roles_by_shape(hint, wordy, *_SHAPES.matching(utf8(text)))


@cache
def _roles_by_shape(hint: Hint, wordy: bool, *shapes: str) -> Roles:
    if hint in (Hint.CODE, Hint.SCRIPT):
        roles = ONLY[Role.CODE] if hint is Hint.CODE and "shebang" not in shapes else COMMAND_ROLES
        return roles | {Role.SQL} if "sql" in shapes else roles
    if hint is Hint.COMMAND and "word" not in shapes:
        return frozenset({Role.SHELL, Role.SQL}) if "sql" in shapes else ONLY[Role.SHELL]
    if hint in (Hint.QUERY, Hint.DATABASE_INPUT) and "sql" in shapes:
        return ONLY[Role.SQL]
    if hint is Hint.DATABASE_INPUT:
        return frozenset({Role.SQL, Role.VALUE, Role.PROSE})
    if hint is Hint.PATH:
        return PLACE_ROLES if "url" in shapes else ONLY[Role.PATH]
    if hint is Hint.URL:
        return PLACE_ROLES if "path" in shapes and "url" not in shapes else ONLY[Role.URL]
    if "url" in shapes:
        return frozenset({Role.VALUE, Role.URL})
    if "path" in shapes:
        return frozenset({Role.VALUE, Role.PATH})
    return frozenset({Role.VALUE, Role.PROSE}) if wordy else ONLY[Role.VALUE]


def _property_texts(schema: Any, name: str) -> Iterator[tuple[str, str]]:
    """Each description and format in a schema, with the name of the property that it is about."""
    if isinstance(schema, list):
        for part in schema:
            yield from _property_texts(part, name)
    elif isinstance(schema, dict):
        for key, part in schema.items():
            if key == "properties" and isinstance(part, dict):
                for property_name, property_schema in part.items():
                    yield from _property_texts(property_schema, property_name)
            elif key in ("description", "format") and isinstance(part, str):
                yield name, part
            else:
                yield from _property_texts(part, name)
