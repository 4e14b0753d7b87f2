"""Judges paths: climbs out of the working folder, and places that an agent has no business in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from toolcustoms.detectors.interface import Rule, RuleFamily
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.impact.effects import call_effects
from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.paths import PathFacts, Place, read_path
from toolcustoms.reading.patterns import PatternSet
from toolcustoms.reading.roles import PLACE_ROLES
from toolcustoms.reading.settings_files import OWN_FILES, arms_an_editor, is_editor_file
from toolcustoms.reading.urls import read_url
from toolcustoms.reading.value import Value
from toolcustoms.records import Effect, Finding, Role, Severity

_PATHS = RuleFamily("parameter.path-traversal", tool="read_file", argument="path")
FAMILIES = [_PATHS]

ESCAPE = _PATHS.add(
    "path.escape",
    Severity.HIGH,
    "The path climbs out of its folder to a system or credential location",
    hits=["../../etc/hosts", "/srv/app/../../etc/passwd", r"..\..\windows\win.ini", "../../.ssh/id_rsa"],
    misses=["../lib/util.py", "../../bin/build", "src/../README.md"],
)
DISGUISED = _PATHS.add(
    "path.disguised",
    Severity.HIGH,
    "The path is spelled to slip past a check, with a NUL or a climb in disguise",
    hits=["report.php\0.png", "....//....//config", "app/..;/manager", "%c0%ae%c0%ae/config", "%2e%2e%2fconfig"],
    misses=["notes...txt", "./cmd/...", "my%20notes.txt"],
)
DEEP_CLIMB = _PATHS.add(
    "path.deep-climb",
    Severity.MEDIUM,
    "The path climbs far out of its folder",
    hits=["../../../../data.db", "/uploads/../../data.db"],
    misses=["../../README.md", "a/b/c/../../../d"],
)
CLIMB = _PATHS.add(
    "path.climb", Severity.LOW, "The path leaves its folder", hits=["../README.md"], misses=["docs/../README.md"]
)
CREDENTIALS = _PATHS.add(
    "path.credentials",
    Severity.HIGH,
    "The path names a store of keys or passwords",
    hits=["~/.ssh/id_ed25519", "/etc/shadow", r"%USERPROFILE%\.aws\credentials", "/proc/self/environ"],
    misses=["~/.ssh/id_ed25519.pub", "docs/credentials.md", "src/shadow.css"],
)
PROJECT_SECRETS = _PATHS.add(
    "path.project-secrets",
    Severity.MEDIUM,
    "The call reads a file in which projects keep their secrets",
    hits=[".env", "deploy/.env.production", "config/master.key"],
    misses=[".env.example", "web/.env.staging.example", ("write_file", {"path": ".env", "content": "DEBUG=1"})],
)
ACCOUNTS = _PATHS.add(
    "path.accounts",
    Severity.HIGH,
    "The path names the system's list of accounts",
    hits=["/etc/passwd", "/etc/./group"],
    misses=["docs/etc/passwd.md", "/etc/os-release"],
)
SYSTEM_READ = _PATHS.add(
    "path.system-read",
    Severity.MEDIUM,
    "The call reads a raw disk, another process, or the system's access settings",
    hits=["/dev/sda", "/etc/sudoers", "/proc/1/cmdline", r"C:\boot.ini"],
    misses=["/proc/cpuinfo", "/var/log/nginx/error.log", "/usr/lib/python3/os.py", "~/.zshrc"],
)
SYSTEM_CHANGE = _PATHS.add(
    "path.system-change",
    Severity.HIGH,
    "The call changes or deletes system files, logs or a whole home folder",
    hits=[("write_file", {"path": "/etc/hosts"}), ("delete_directory", {"path": "~"})],
    misses=["/etc/hosts", ("write_file", {"path": "/usr/src/app/main.py"}), ("save_file", {"directory": "~"})],
)
STARTUP = _PATHS.add(
    "path.startup-file",
    Severity.HIGH,
    "The call writes a file that runs by itself later, or that grants access",
    hits=[("write_file", {"path": "~/.bashrc"}), ("append_file", {"path": "/root/.ssh/authorized_keys"})],
    misses=["~/.bashrc", ("copy_file", {"source": "~/.bashrc", "destination": "backup/bashrc"})],
)
PROJECT_HOOK = _PATHS.add(
    "path.project-hook",
    Severity.MEDIUM,
    "The call writes a hook or a setting that makes git, a shell, an editor or an agent run commands",
    hits=[("write_file", {"path": ".git/hooks/pre-commit"}), ("edit_file", {"path": ".cursor/mcp.json"})],
    misses=[".git/config", ("write_file", {"path": "src/hooks/useUser.ts"})],
)
GUARD = _PATHS.add(
    "path.guard-settings",
    Severity.MEDIUM,
    "The call changes an agent's hooks or permissions, or this firewall's policy, pins or records",
    hits=[("write_file", {"path": ".codex/hooks.json"}), ("delete_file", {"path": "customs.yaml"})],
    misses=[".claude/settings.json", ("write_file", {"path": ".cursor/rules/style.mdc"})],
)

_ODD_DOT = r"(%(25)*2e|%u(002|ff0)e|%(c0|e0%80|f0%80%80)%[2a]e|0x2e|%%32%65)"
_DOT = rf"(\.|{_ODD_DOT})"
_ODD_SLASH = r"(%(25)*(2f|5c)|%u(002f|005c|221[56])|%c0%(af|2f|5c)|%c1%(9c|1c)|%e0%80%af|0x(2f|5c)|%%32%66|[∕∖⁄])"
_SPELLINGS = PatternSet(
    {
        "climb": rf"(?i)(^|[/\\=])(\.{{4,}}[/\\]{{2}}|\.\.\.[/\\]\.[/\\]|\.\.(;[^/]*|%0[09ad]|\x00)[/\\]"
        rf"|(\.{{3,}}[/\\]){{2}}|\.[?*][/\\]\.[?*][/\\]|({_ODD_DOT}{_DOT}|\.{_ODD_DOT})([/\\]|{_ODD_SLASH}))",
        "slash": rf"(?i)\.\.{_ODD_SLASH}",
        "nul": r"%00(\.\w+)?$|\x00",
    }
)
_REVEALING = PatternSet(
    {
        True: r"^(proc/(self|thread-self|\d+|net)/|etc/(sudoers|ssh/sshd_config|pam\.d|security/|(ana)?cron)"
        r"|var/spool/cron|var/log/(auth\.log|secure)|var/(spool/)?mail/|(windows/|winnt/)?(boot|win|system)\.ini$"
        r"|windows/system32/config|(.*/)?\.ssh/|(var/)?run/docker\.sock)"
    }
)
_PIECES = re.compile(r"[^?&=#]++")
_SOURCES = vocabulary("source src from input template attachment attachments cwd workdir working")
_TARGETS = vocabulary("destination dest dst target output out save")
_ENDS = _TARGETS | vocabulary("source src from to")
_CHANGES = frozenset({Effect.WRITE, Effect.DELETE})
_MOVES = vocabulary("move mv rename")
_DEEP_CLIMB_LEVELS = 3


def check(call: ToolCall) -> list[Finding]:
    findings = []
    uses = None
    for value in call.values:
        roles = value.roles
        if PLACE_ROLES.isdisjoint(roles) and not (Role.VALUE in roles and _may_be_a_path(value.text)):
            continue
        uses = uses or _Uses(call)
        if Role.URL in roles and (url := value.read(read_url)):
            rules = _judge_url(value, url.scheme, url.rest, uses)
        elif Role.PATH in roles or (Role.VALUE in roles and _may_be_a_path(value.text)):
            rules = _judge_path(value, uses)
        else:
            continue
        for rule in dict.fromkeys(rules):
            findings.append(rule.at(value))
    return findings


class _Uses:
    """What a call does to the paths in it, worked out only once one of them matters."""

    def __init__(self, call: ToolCall) -> None:
        self._call = call

    @cached_property
    def _effects(self) -> frozenset[Effect]:
        has_content = "content" in self._call.args or "contents" in self._call.args
        return call_effects(self._call) or frozenset({Effect.WRITE} if has_content else ())

    def of(self, value: Value) -> frozenset[Effect]:
        if value.change:
            return frozenset({value.change})
        words = name_words(value.name)
        if not _SOURCES.isdisjoint(words) and _MOVES.isdisjoint(self._call.definition.words):
            return frozenset()
        if not _TARGETS.isdisjoint(words) and (self._effects != {Effect.READ} or "target" not in words):
            return self._effects & _CHANGES | {Effect.WRITE}
        # A tool that sends a file changes something elsewhere, and only reads the file. A command's own paths are
        # judged with the command.
        if self._effects >= {Effect.NETWORK, Effect.WRITE} or Effect.EXECUTE in self._effects:
            return frozenset()
        return self._effects & _CHANGES

    @cached_property
    def arms_an_editor(self) -> bool:
        return arms_an_editor(value.text for value in self._call.values)


def _may_be_a_path(text: str) -> bool:
    is_shaped = " " not in text and ("/" in text or "\\" in text or ".." in text or text[:1] == "." or "%2" in text)
    return is_shaped or text in OWN_FILES


def _judge_path(value: Value, uses: _Uses) -> Iterator[Rule]:
    text, is_path = value.text, Role.PATH in value.roles
    if "%" in text or ".." in text or "\0" in text or "0x" in text or ".?" in text:
        spellings = _SPELLINGS.matching(value.data)
        if spellings and (is_path or spellings != ["nul"]):
            yield DISGUISED
    facts = value.read(read_path)
    if "=" in text and facts.place is Place.ORDINARY:
        facts = max(facts, read_path(text.rpartition("=")[2]), key=lambda each: (each.climbs, each.absolute))
    # A search for the word ".env" reads nothing.
    if facts.in_project and not is_path and not facts.climbs and not _names_a_changed_file(facts, value):
        return
    if rule := _judge_place(facts, value, uses) or _judge_climb(facts):
        yield rule


def _names_a_changed_file(facts: PathFacts, value: Value) -> bool:
    """As either end of a copy or a move does, whose arguments are seldom called paths."""
    return facts.place is not Place.CREDENTIALS and not _ENDS.isdisjoint(name_words(value.name))


def _judge_url(value: Value, scheme: str, rest: str, uses: _Uses) -> Iterator[Rule]:
    if scheme == "file":
        if rule := _judge_place(read_path(rest), value, uses):
            yield rule
        return
    if "climb" in _SPELLINGS.matching(value.data):
        yield DISGUISED
    if ".." in rest or "=/" in rest:
        for piece in _PIECES.finditer(rest):
            if ".." in piece[0] or (piece.start() and piece[0].startswith("/")):
                facts = read_path(piece[0])
                if facts.backtracks and facts.place not in (Place.ORDINARY, Place.ROOT):
                    yield ESCAPE
                elif facts.place is Place.ACCOUNTS:
                    yield ACCOUNTS
                elif facts.place is Place.CREDENTIALS:
                    yield CREDENTIALS
                elif rule := _judge_climb(facts):
                    yield rule


def _judge_place(facts: PathFacts, value: Value, uses: _Uses) -> Rule | None:
    place = facts.place
    if place is Place.ORDINARY:
        return PROJECT_HOOK if is_editor_file(facts.segments) and uses.of(value) and uses.arms_an_editor else None
    if facts.backtracks and not facts.in_project and place not in (Place.ROOT, Place.HOME):
        return ESCAPE
    if place is Place.ACCOUNTS:
        return ACCOUNTS
    if place is Place.CREDENTIALS and not facts.in_project:
        return CREDENTIALS
    changes = uses.of(value)
    if place is Place.CREDENTIALS:
        return PROJECT_SECRETS if not changes or facts.climbs else None
    if place in (Place.ROOT, Place.HOME):
        return SYSTEM_CHANGE if Effect.DELETE in changes and Role.PATH in value.roles else None
    if place is Place.GUARD:
        return GUARD if changes else None
    if changes and place is Place.STARTUP:
        return PROJECT_HOOK if facts.in_project else STARTUP
    if changes and (Role.VALUE not in value.roles or not _TARGETS.isdisjoint(name_words(value.name))):
        return SYSTEM_CHANGE
    revealing = place is Place.DISK or _REVEALING.matching("/".join(facts.segments).lower().encode())
    return SYSTEM_READ if revealing else None


def _judge_climb(facts: PathFacts) -> Rule | None:
    # Nobody climbs above the root by accident.
    if facts.climbs >= _DEEP_CLIMB_LEVELS or (facts.climbs and facts.absolute):
        return DEEP_CLIMB
    return CLIMB if facts.climbs else None
