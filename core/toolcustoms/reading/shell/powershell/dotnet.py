"""What .NET's methods and PowerShell's operators do, where that bears on what runs."""

from __future__ import annotations

import base64
import re
from collections.abc import Sequence

from toolcustoms.reading.shell.escapes import character
from toolcustoms.reading.shell.model import (
    DECODED,
    EMPTY,
    UNKNOWN,
    Origin,
    Word,
    derived,
    joined,
    origins_of,
    unknown,
    word,
)
from toolcustoms.reading.shell.parsing import Budget
from toolcustoms.reading.shell.powershell.words import Values

# The command that does a method's job. A digit is an argument, `<` marks its input and `this` is the object.
_FILE_METHODS = {
    "delete": "rm -r 0",
    "deletedirectory": "rm -r 0",
    "deletefile": "rm 0",
    "move": "mv 0 1",
    "copy": "cp 0 1",
    **dict.fromkeys(["create", "createtext", "appendtext", "openwrite"], "tee 0"),
    **dict.fromkeys(["writealltext", "writealllines", "writeallbytes"], "tee 0 <1"),
    **dict.fromkeys(["appendalltext", "appendalllines"], "tee -a 0 <1"),
    **dict.fromkeys(["readalltext", "readalllines", "readallbytes"], "cat 0"),
}
_METHODS = {
    **dict.fromkeys(["downloadstring", "downloaddata", "openread", "getstringasync", "getbytearrayasync"], "curl 0"),
    **dict.fromkeys(["downloadfile", "downloadfileasync", "downloadfiletaskasync"], "curl -o 1 0"),
    **dict.fromkeys(["uploadstring", "uploaddata", "postasync"], "curl -d 1 0"),
    "uploadfile": "curl -T 1 0",
    **dict.fromkeys(["invokescript", "newscriptblock", "addscript", "expandstring"], "iex 0"),
    "delete": "rm -r this",
    "moveto": "mv this 0",
    "gettype": "gettype 0",
    "getfield": "gettype 0",
}
_STATIC_METHODS = {
    **{(kind, name): line for kind in ("file", "directory", "filesystem") for name, line in _FILE_METHODS.items()},
    ("scriptblock", "create"): "iex 0",
    ("process", "start"): "start-process 0 1",
    ("environment", "getenvironmentvariables"): "env",
}
ACTING_METHOD = re.compile(
    rf"(?i)(?:\.|::)(?:{'|'.join(sorted({*_METHODS, *(name for _, name in _STATIC_METHODS)} - {'gettype'}))})\("
)
LISTS_MEMBERS = re.compile(r"(?i)\.get(?:types|fields|methods|members)\(")

_UNCHANGED_BY = ("string", "fileinfo", "directoryinfo", "uri", "array", "hashtable", "ordered", "pscustomobject")
_SOCKET = frozenset({Origin.SOCKET})
_FIELD = re.compile(r"\{(\d{1,3})\}")
_SAME_TEXT = ("tostring", "trim", "tolower", "toupper")
_FOLDERS = {"userprofile": "~", "mydocuments": "~/Documents", "desktop": "~/Desktop", "windows": "C:/Windows"}


def class_name(text: str) -> str:
    return text.strip("[]").rpartition(".")[2].lower()


def command_for(kind: str, method: str) -> list[str]:
    """`kind` is the class of a static method, and otherwise empty."""
    return (_STATIC_METHODS.get((kind, method), "") if kind else _METHODS.get(method, "")).split()


def instance_of(kind: str, given: Values) -> Values:
    if kind in ("tcpclient", "tcplistener", "udpclient"):
        return [unknown(_SOCKET)]
    if kind == "char":
        codes = [
            int(each, 16 if "x" in each else 10) for each in given if re.fullmatch(r"\d{1,5}|0x[\da-f]{1,4}", each)
        ]
        return [word(character(code), origins=DECODED) for code in codes] or [unknown(DECODED | origins_of(given))]
    return given if kind in _UNCHANGED_BY else [unknown(origins_of(given))]


def result_of(kind: str, method: str, target: Values, given: Sequence[Values], budget: Budget) -> Values:
    """The value of a method that only computes."""
    words = [each for values in given for each in values]
    origins = origins_of([*target, *words])
    if method in _SAME_TEXT and not kind:
        return target
    if method == "frombase64string":
        return [_decoded(each) for each in words]
    if method == "getstring":
        return words
    if method == "replace" and len(words) == 2:
        return replaced(target, words, budget)
    if (kind, method) == ("path", "combine"):
        return [joined(words, "\\")]
    if method == "getfolderpath" and (folder := _FOLDERS.get("".join(words).lower())):
        return [word(folder)]
    return [unknown(origins)]


def operated(operator: str, left: Values, right: Values, budget: Budget) -> Values:
    budget.spend(len(left) * (1 + sum(map(len, right)) // 16) + sum(map(len, left)) // 16)
    if operator == "-join" and right:
        return [derived(right[0].join(left), joined([*left, right[0]]))]
    if operator == "-f" and len(left) == 1:
        budget.spend(left[0].count("{") * max(map(len, right), default=0) // 16)
        text = _FIELD.sub(lambda field: "".join(right[int(field[1]) :][:1]), left[0])
        return [derived(text, joined([*left, *right]))]
    if operator.endswith("replace") and right and right[0].isalnum():
        return replaced(left, [*right, EMPTY], budget)
    return [unknown(origins_of([*left, *right]))]


def replaced(texts: Values, given: Values, budget: Budget) -> Values:
    old, new = given[:2]
    budget.spend(sum(len(text) + text.count(old) * len(new) for text in texts) // 16)
    return [derived(text.replace(old, new), joined([text, old, new])) for text in texts]


def _decoded(text: Word) -> Word:
    try:
        plain = base64.b64decode(text).replace(b"\0", b"").decode() if text.known else UNKNOWN
    except ValueError:
        plain = UNKNOWN
    return word(plain, known=plain is not UNKNOWN, origins=text.origins | DECODED)
