"""Signs that a text given to a shell of no stated kind is PowerShell."""

from __future__ import annotations

import re
from collections.abc import Sequence

from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.shell.model import Command

# Programs have names such as `start-server` too, so a cmdlet in lower case counts only if its noun is a usual one.
_CMDLET = (
    r"(add|clear|compress|convert\w+|copy|expand|export|foreach|format|get|invoke|join|move|new|out|remove|rename"
    r"|select|set|start|stop|tee|test|where|write)-((?-i:[A-Z])[a-z]+|(child)?item(property)?|content|object|process"
    r"|location|expression|webrequest|restmethod|bitstransfer|command|alias|variable|string|file|host|output|archive"
    r"|path|csv|clixml|mppreference)"
)
_SIGNS = PatternSet(
    {
        True: rf"(?im)(^|[;|&({{=])\s*((\.|return)\s+)?([\w.]+\\)?({_CMDLET}|iex|iwr|irm|gci|gc|ri|ni|sal)([\s;|()]|$)"
        r"|\$env:\w|\[[\w.]+\]::\w|(^|[;{])\s*\$\w+\s*\+?=|<#"
        r"|\s-(recurse|literalpath)\b|\[ref\]\.|[\s>]([a-z]:\\|\.[a-z]+\\.)|\b(if|foreach|switch) *\(\$"
    }
)
_BASH_TEXT = re.compile(r"""\\.|(?<!\S)\#[^\n]*+|(?P<quoted>'[^']*+'|"(?:[^"\\]|\\.)*+")|['"].*+""", re.DOTALL)
# What is a sign even in quotes: a name to call, a variable, and a folder whose last backslash bash takes for an escape.
_STILL_COUNTS = re.compile(r"""(?i).\w++-\w++.\Z|"(?:[a-z]:|\.\.?|~)(?:\\[^"\\]++)*+\\"|"(?:[^$\\]|\\.)*+\$env:""")
# PowerShell's own comments and strings come first, since a `<<` in them hides nothing from it.
_HERE_DOCUMENT = re.compile(
    r"""(?P<inside>"\$\(cat\ )?(?<!<)<<-?\ *+['"\\]?(?P<name>[A-Za-z_][\w-]*+)['"]?(?P<rest>[^\n]*+)"""
    r""".*?(?:(?P<end>\n\t*+(?P=name)(?![^\r\n]))(?(inside)(?:\s*+\)")?)|\Z)"""
    r"""|<\#.*?(?:\#>|\Z)|(?:\#|--%|[\u2018-\u201e])[^\n]*+|\$\{[^}]*+|`.|@(?P<quote>['"])\s.*?(?:\n(?P=quote)@|\Z)"""
    r"""|'[^']*+'?|"(?:[^"`]|`.)*+"?""",
    re.DOTALL,
)
_VALUE = re.compile(r"\$(?:_\.)?[A-Za-z]")


def as_powershell(text: str, as_bash: Sequence[Command] = ()) -> str:
    """The text to read as PowerShell too, or nothing. What bash quotes or saves from a here-document is no sign."""
    names = "\n".join([command.name for command in as_bash if command.program])
    if not _SIGNS.matching(utf8(f"{names}\n{text}".replace("'", "").replace('"', ""))):
        return ""
    if "<<" in text:
        text = _HERE_DOCUMENT.sub(lambda found: found["rest"] if found["end"] else found[0], text)
    return text if _SIGNS.matching(utf8(f"{names}\n{_BASH_TEXT.sub(_unquoted, text)}")) else ""


def _unquoted(found: re.Match[str]) -> str:
    if not found["quoted"]:
        return "" if found[0].startswith("#") else found[0]
    return found[0][1:-1] if _STILL_COUNTS.match(found[0]) else "_"


def is_powershell_value(as_bash: Command) -> bool:
    """A variable, one of its members or a quoted sentence."""
    return _VALUE.match(as_bash.name) is not None or " " in as_bash.name
