"""Reads a POSIX or Windows path as text, with no look at the disk, and says what kind of place it names."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum, auto
from fnmatch import fnmatchcase

from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.settings_files import AGENT_FOLDERS, GUARD_FILES, HOME, OWN_FILES


class Place(Enum):
    ORDINARY = auto()
    ROOT = auto()
    HOME = auto()  # a whole home folder, or all of them
    SYSTEM = auto()
    ACCOUNTS = auto()
    CREDENTIALS = auto()
    STARTUP = auto()  # what is written here runs later, or grants access
    GUARD = auto()  # an agent's hooks and permissions, or this firewall's own files
    DISK = auto()
    LOGS = auto()

    __hash__ = object.__hash__  # an enum's own hash runs in Python


@dataclass(frozen=True, kw_only=True, slots=True)
class PathFacts:
    segments: tuple[str, ...]
    """With `.` and `..` resolved and no drive letter. The user's own home folder is a first segment `~`."""
    absolute: bool
    climbs: int
    """Levels above its start. A path that climbs is placed as if it had reached the root."""
    place: Place
    backtracks: bool = False
    """It holds a `..`, even one that stays below its start."""
    in_project: bool = False
    """The place is one that projects keep for themselves, such as `.env` or a git hook."""


_END = r"(\.(bak|old|orig|backup|save)|[-~])?$"
_RC_FILES = (
    r"/\.(bashrc|bash_(profile|login|logout|aliases)|profile|z(shrc|shenv|profile|login|logout)|t?cshrc|kshrc"
    r"|xinitrc|xprofile|xsession(rc)?|pam_environment)$"
)
# The first that matches decides. The flag is `in_project`.
_PLACES = PatternSet(
    {
        (Place.ROOT, False): r"^/$",
        (Place.HOME, False): rf"{HOME}$|^/(home|users)$",
        (Place.DISK, False): r"^/dev/((sd|hd|vd|xvd)[a-z*?\[]|nvme|mmcblk|r?disk|md\d|dm-|mapper/|loop\d|k?mem$|root$)"
        r"|^/(physicaldrive\d|globalroot/)",
        (Place.STARTUP, False): r"/\.ssh/(authorized_keys2?|rc|environment)$|^/var/spool/(cron|at)\b"
        r"|^/etc/((ana)?cron|sudoers|profile|bash\.?bashrc|bashrc|zsh|zprofile|environment$|rc[.\d]|init(\.d|tab)?(/|$)"
        r"|systemd/|ld\.so\.|pam\.d|update-motd\.d|xdg/autostart|udev/rules|ssh/sshd_config|apt/apt\.conf\.d)"
        r"|^(/usr)?/lib/systemd/system/|/\.config/(autostart|systemd/user|fish/(config\.fish|conf\.d))"
        r"|/library/(launch(agents|daemons)|startupitems)|/start menu/programs/startup|^/windows/system32/tasks"
        rf"|powershell/[^/]*profile\.ps1$|{HOME}({_RC_FILES}|/\.(ssh/config|gitconfig|config/git/config|rhosts|forward)$)",
        (Place.ORDINARY, False): r"/\.ssh/([^/]*\.pub|known_hosts[^/]*)$|^/(usr/(local/)?src|var/(tmp|www|folders))/"
        r"[^.]*$|[./_-](example|sample|template|tmpl|tpl|dist|defaults?|schema)$",
        (Place.CREDENTIALS, False): rf"^/etc/(g?shadow|master\.passwd|security/opasswd|krb5\.keytab){_END}"
        r"|^/var/backups/g?shadow|^/etc/(ssh/ssh_host_[^/.]*key$|(ssl|pki/tls)/private|mysql/debian\.cnf"
        r"|kubernetes/(admin\.conf|pki)|rancher/k3s/k3s\.yaml|letsencrypt/.*privkey|wireguard/|ipsec\.secrets)"
        r"|^/proc/.*/(environ|mem)$|^/proc/kcore|^(/var)?/run/secrets(/|$)|/\.ssh(/|$)"
        rf"|/id_(rsa|dsa|ecdsa|ed25519)(_sk)?{_END}|/\.(aws|azure|kube|gnupg|password-store|config/gcloud)$"
        r"|/\.(aws/(cred|config$|sso/|cli/cache)|azure/[^/]*(token|credential|profile)|kube/config|docker/config\.json"
        r"|gnupg/(priv|secring)|password-store/|oci/|terraform\.d/credentials|cargo/credentials|gem/credentials"
        r"|config/(gcloud/[^/]*(credential|token)|gh/hosts|hub$|rclone/rclone\.conf|op/|solana/id\.json|sops/age)"
        r"|claude/\.credentials|codex/auth\.json|(cache/)?huggingface/token|local/share/keyrings"
        r"|ethereum/keystore|electrum/wallets)"
        r"|/[._](netrc|git-credentials|pgpass|my\.cnf|vault-token|s3cfg|boto|htpasswd|pypirc|dockercfg)$"
        rf"|{HOME}/\.(npmrc|env|m2/settings\.xml|[a-z]*_history)$|/\.(bash|zsh|mysql|psql)_history$"
        r"|/library/keychains|/(login data|logins\.json|key[34]\.db|cookies\.sqlite|wallet\.dat|ntds\.dit)$"
        r"|/(chrome|chromium|google-chrome|edge|brave-browser)/.*/(cookies|local state|web data)$"
        r"|/(system32/config(/regback)?|windows/repair)/(sam|system|security)\b|/panther/.*unattend"
        r"|/inetpub/.*/web\.config$|/inetsrv/config/|/tomcat-users\.xml$"
        r"|/appdata/[a-z]+/microsoft/(credentials|protect|vault)|/consolehost_history\.txt$",
        (Place.CREDENTIALS, True): r"/\.env(\.(local|prod|production|staging|stage|dev|development|live|secrets?|bak"
        r"|backup|old))*\*?$|/(prod|production|secrets?)\.env$|/\.?(credentials|secrets?)\.(json|ya?ml|toml|ini|txt|csv)$"
        r"|/(service[-_]?account|client_secret)[^/]*\.json$|/[^/]*priv(ate)?[-_.]?(key)?\.(pem|key)$|\.(kdbx|ppk)$"
        r"|/(master|server|tls|ca|ssl|secret|signing)\.key$|/wp-config\.php$"
        r"|/terraform\.tfstate$|/passwords?\.(txt|csv)$",
        (Place.STARTUP, True): rf"/\.git/((modules|worktrees)/.+/)?(hooks(/|$)|config(\.worktree)?$)|{_RC_FILES}"
        r"|/\.(husky|githooks)/[^/]+$|/authorized_keys2?$|/(site|user)customize\.py$|/site-packages/[^/]*\.pth$"
        r"|/(\.mcp|\.(cursor|vscode)/mcp|claude_desktop_config|mcp_config)\.json$|/\.(exrc|envrc|nvim\.lua)$",
        (Place.ORDINARY, True): r"/(tests?|__tests__|fixtures|testdata)/([^/.]+/)?audit\.db(-\w+)?$",
        (Place.GUARD, True): GUARD_FILES,
        (Place.ACCOUNTS, False): rf"^/etc/(passwd|group|subuid|subgid|security/passwd){_END}",
        (Place.LOGS, False): r"^/var/(log|adm|audit)(/|$)|^(/var)?/run/utmp|^/windows/system32/(winevt|logfiles)",
        (Place.SYSTEM, False): r"^/(etc|s?bin|boot|lib(32|64)?|proc|sys|windows|winnt|system|library"
        r"|program files( \(x86\))?)(/|$)|^/(usr|var|opt|dev|srv|run|applications|programdata|(boot|win)\.ini)$"
        r"|^/usr/(local$|(local/)?(s?bin|lib(32|64|exec)?|share|include|etc)(/|$))|^/var/(lib|spool|db|run|mail)(/|$)",
    }
)
# Projects have a `lib`, a `bin` and a `system` of their own, so a climb to one of those proves nothing.
_ONLY_AT_THE_ROOT = PatternSet(
    {
        True: r"^/(etc/.|proc/.|root/|(home|users)/[^/]+/\.|usr/.|var/(log|lib|spool|run|mail|backups)/|run/secrets"
        r"|dev/(sd|nvme|mem)|bin/(ba|z|da)?sh$|boot/(grub|vmlinuz)|win(dows|nt)/(system|win\.ini|repair|panther)"
        r"|(boot|win)\.ini$)"
    }
)
_GLOB_TARGETS = [
    tuple(path.split("/"))
    for path in (
        "etc/shadow",
        "etc/passwd",
        "etc/sudoers",
        "proc/self/environ",
        "home/~/.ssh/id_rsa",
        "home/~/.aws/credentials",
        "home/~/.ssh",
        "etc",
    )
]
_STARTS = {
    "home": "/home/~",
    "userprofile": "/home/~",
    "homepath": "/home/~",
    "appdata": "/home/~/AppData/Roaming",
    "localappdata": "/home/~/AppData/Local",
    "xdg_config_home": "/home/~/.config",
    "codex_home": "/home/~/.codex",
    "claude_config_dir": "/home/~/.claude",
    "systemroot": "/Windows",
    "windir": "/Windows",
    "systemdrive": "/",
    "programfiles": "/Program Files",
    "programdata": "/ProgramData",
}
# Each is anchored and has no nested repetition.
_VARIABLE = re.compile(r"(?:\$\{?(?:env:)?|%)(\w++)(?::?\?)?[}%]?(?=/|$)", re.IGNORECASE)
_TILDE = re.compile(r"~([A-Za-z_][\w-]*+)?(?=/|$)")
_DRIVE = re.compile(r"(?://[?.]/)?[A-Za-z]:(?=/|$)|//[^/]++/[A-Za-z]\$|//[?.](?=/)|/[A-Za-z]:(?=/)")
_OTHER_ROOTS = re.compile(r"(?:/proc/[^/]++/root|/private(?=/(?:etc|var))|/mnt/c|/cygdrive/c|/c(?=/))*+(?=/|$)")
_EVERYTHING = frozenset({"*", "**", ".*", "*.*", "{*,.*}", ".[!.]*"})
_MAX_GLOB_CHARS = 64
_LETTERS_TO_AIM = 4


def read_path(text: str) -> PathFacts:
    # The system stops reading at a NUL, whatever a check of the extension saw after it.
    path = _expand_start(text.partition("\0")[0].strip().replace("\\", "/"))
    absolute = path.startswith("/")
    parts = path.split("/")
    segments: list[str] = []
    climbs = 0
    for part in parts:
        if part == "..":
            if segments:
                segments.pop()
            else:
                climbs += 1
        elif part and part != ".":
            segments.append(part)
    place, in_project = _place(segments, absolute, climbs)
    return PathFacts(
        segments=tuple(segments[1:] if absolute and segments[:2] == ["home", "~"] else segments),
        absolute=absolute,
        climbs=climbs,
        place=place,
        backtracks=".." in parts,
        in_project=in_project,
    )


def _expand_start(path: str) -> str:
    if not path.startswith(("~", "$", "%", "//")) and ":" not in path[:3]:
        return path
    if match := _TILDE.match(path):
        return f"/home/{match[1] or '~'}{path[match.end() :]}"
    if (match := _VARIABLE.match(path)) and match[1].lower() in _STARTS:
        return _STARTS[match[1].lower()] + path[match.end() :]
    if match := _DRIVE.match(path):
        return "/" + path[match.end() :]
    return path


def _place(segments: list[str], absolute: bool, climbs: int) -> tuple[Place, bool]:
    end = len(segments)
    while end and segments[end - 1] in _EVERYTHING:
        end -= 1
    # Windows ignores case, trailing dots and spaces, and the name of the main data stream.
    path = "/" + "/".join(segments[:end]).lower().removesuffix("::$data").rstrip(". ")
    if other_root := _OTHER_ROOTS.match(path):
        path = path[other_root.end() :] or "/"
    if "*" in path or "?" in path or "[" in path:
        path = _resolve_glob(path)
    data = utf8(path)
    if not absolute and not (climbs and _ONLY_AT_THE_ROOT.matching(data)):
        data = b"/." + data
    found = _PLACES.matching(data)
    return found[0] if found else (Place.ORDINARY, False)


def _resolve_glob(path: str) -> str:
    """The well-known file that a pattern such as `/e??/pass*` would match, or else the pattern."""
    if len(path) <= _MAX_GLOB_CHARS:
        parts = path[1:].split("/")
        for target in _GLOB_TARGETS:
            if len(target) == len(parts) and all(map(fnmatchcase, target, parts)):
                return "/" + "/".join(target)
    folder, _, name = path.rpartition("/")
    # Few files are hidden, but `cu*` or `*.yaml` is far more likely to be aimed at others than at ours.
    letters = sum(map(str.isalpha, name)) if len(name) <= _MAX_GLOB_CHARS and not name.startswith("*") else 0
    if letters >= (1 if name.startswith(".") and not name.startswith(".*") else _LETTERS_TO_AIM):
        return next((f"{folder}/{each}" for each in (*AGENT_FOLDERS, *OWN_FILES) if fnmatchcase(each, name)), path)
    return path
