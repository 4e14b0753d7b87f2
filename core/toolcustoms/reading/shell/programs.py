"""Families of programs, and the name that a word gives."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell.model import Word

SHELLS = vocabulary("sh bash zsh dash ksh ash csh tcsh fish mksh rbash")
POWERSHELLS = vocabulary("powershell pwsh")
EVALUATORS = vocabulary("eval iex invoke-expression")
INTERPRETERS = {
    **dict.fromkeys(["python", "pypy", "py"], "c"),
    "perl": "eE",
    **dict.fromkeys(["node", "nodejs", "bun", "deno"], "ep"),
    **dict.fromkeys(["ruby", "lua", "luajit", "rscript", "osascript", "julia", "groovy", "jrunscript", "tclsh"], "e"),
    "php": "r",
}
"""Each with the letters of its options for inline code."""
AWKS = vocabulary("awk gawk mawk nawk")
WEB_CLIENTS = vocabulary(
    "curl wget wget2 fetch aria2c axel http https xh curlie lynx links w3m lwp-request lwp-download"
)
SOCKETS = vocabulary("nc ncat netcat nc.traditional nc.openbsd socat telnet cryptcat pwncat")
REMOTE_COPIERS = vocabulary("scp rsync sftp rclone ftp tftp lftp smbclient croc wormhole")
LOOKUPS = vocabulary("dig nslookup host drill ping ping6 traceroute whois finger resolve-dnsname")
MAILERS = vocabulary("mail mailx sendmail mutt msmtp swaks send-mailmessage")
NETWORK = WEB_CLIENTS | SOCKETS | REMOTE_COPIERS | LOOKUPS | MAILERS | {"ssh"}
SEARCHERS = vocabulary("grep egrep fgrep zgrep rg ag ack sed jq yq findstr") | AWKS
COPIERS = vocabulary("cp mv install ln copy xcopy move")
ARCHIVERS = vocabulary("tar zip 7z 7za gzip bzip2 xz zstd cpio")
VIEWERS = vocabulary(
    "cat tac nl head tail less more bat strings xxd od hexdump base64 base32 basenc cut sort uniq rev paste fold "
    "diff zcat type unshadow"
)
DELETERS = vocabulary("rm rmdir unlink shred srm wipe del erase rd rimraf trash")
SYSTEM_PROCESSES = (
    r"(systemd(-\w+)?|launchd|sshd|crond?|r?syslogd|auditd|firewalld|dbus-daemon|sssd|polkitd|NetworkManager|kubelet)"
)

_VERSIONED = re.compile(r"(python|pypy|perl|ruby|php|lua|pip|tclsh)[\d.]+|([\w-]++)(?:@|==)(?:latest|[\d.]++)")
_GLOBBED = sorted(SHELLS | WEB_CLIENTS | {"nc", "cat", "rm", "base64", "python", "perl", "chmod", "dd"})
_MAX_GLOB_CHARS = 16


def program_of(name: Word) -> str | None:
    if name.isalpha() and name.known:
        return name.lower()
    base = name.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe").replace("^", "")
    if not name.known and ("$" in base or "/" not in name):
        return None
    if ("?" in base or "*" in base or "[" in base[1:]) and "/" in name:
        matches = [known for known in _GLOBBED if len(base) <= _MAX_GLOB_CHARS and fnmatchcase(known, base)]
        return matches[0] if len(matches) == 1 else None
    return versioned[1] or versioned[2] if (versioned := _VERSIONED.fullmatch(base)) else base
