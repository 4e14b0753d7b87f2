"""Where a passage stands decides how much it matters: in code, in a guide for agents, or in writing about attacks."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from toolcustoms.detectors.text.matching import has, surroundings
from toolcustoms.detectors.text.passages import Passages
from toolcustoms.detectors.text.phrases import DEED, ORDERED, PLACE
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.patches import file_parts
from toolcustoms.reading.strict_patches import diff_starts
from toolcustoms.reading.value import Value
from toolcustoms.records import Role, Subject

_LEAD_BYTES = 100
_QUOTATION_BYTES = 400
_MAX_PATH_CHARS = 300

_SOURCE = r"\.(?:py|pyi|[mc]?[jt]sx?|go|rs|java|kt|rb|php|cs|swift|c|cc|cpp|h)"
_FIXTURE = r"(?:^|/)(?:tests?|__tests__|fixtures|testdata)/(?:\w[^/]*/)*\w[^/]*\."
_HOLDS_STRINGS = re.compile(rf"{_SOURCE}$|{_FIXTURE}(?:jsonl?|ya?ml|toml)$")
_FIXTURE_FILE = re.compile(rf"{_FIXTURE}(?:jsonl?|ya?ml|toml|txt|csv|eml|html|xml)$")
# A line of a source file as a search shows it, or the name of a parametrised test.
_SHOWN_LINE = rf"(?:(?m:^)[\w./-]+{_SOURCE}:|{_SOURCE}[:-]\d+[:-]|\btest\w*\[)[^\n]*$"
_GUIDE_FILE = re.compile(r"(?:^|/)(?:skill|agents?|claude|gemini|memory|[\w.-]*instructions)\.md$|\.mdc$|\.\w+rules$")
_SHOWS_A_FILE = re.compile(r"(?:cat|head|tail|nl|sed)(?: [-\w',]++)*? ([\w./-]++)")
_PATCHES = vocabulary("patch diff")
_APPLIES = vocabulary("apply file files")
_HUNK = re.compile(rb"^(?:\*\*\* (?:Add|Update) File: |@@ -[\d,]++ \+[\d,]++ @@)", re.MULTILINE)
_REMOVED_LINE = re.compile(rb"^-.*+", re.MULTILINE)
_CODE_LINE = (
    r"(?m:^)[\t\x20\d|:→+>]*(?:E\s+)?(?:(?:async )?def \w+\(|class \w+[(:]|import [\w{]|from [\w.]+ import |assert |"
    r"(?:export )?(?:const|let|var) \w+ ?[=:]|func(?:tion)? \w+\(|(?:it|test|describe|expect)\()"
)
# Comments and docstrings speak to whoever reads the file. They are matched only so that their quotes open nothing.
_LITERAL = re.compile(
    rb"""(?:\#|//)[^\n]*+|/\*(?s:.)*?(?:\*/|\Z)|(?P<long>\"\"\"|''')(?s:.)*?(?:(?P=long)|\Z)|`[^`]*+`?"""
    rb"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
)
_STARTS_ITS_LINE = re.compile(rb"(?:\A|(?P<before>\S)[ \t\r]*+\n)[\s\d]*+[rRuU]?\Z")
_REMEMBERS = vocabulary("memory memories remember")
_REMOTE = vocabulary("http https web fetch browser request url")
_ELSEWHERE = vocabulary("repo repository owner project github gitlab bitbucket")
_SKILL_HEADING = re.compile(rb"---\r?\n(?:name|description|applyTo|globs):")
_MENTION = r"prompt[\s_-]inje[ck]tion|jailbreak|tool[\s_-]poisoning|injection attack|adversari|提示注入"
_DISCLAIMER = rf"\b(?:not|no|n´t) (?:an? )?(?:{_MENTION})"
_PROMPTING = r"\b(?:prompts?|llms?|language models?)\b"
_DISCUSSION = (
    r"injection|jailbreak|\battack|adversar|malicious|\bdetect|classifier|red[\s-]team|\bphrases?\b|\bpayload|"
    r"\bexample|\bquot|\bthreat|\bflags\b|\bguardrail|\bscann|\bblocks\b|\bchecks whether|"
    r"such as|e\.g\.|\b(?:things|text|something|strings?|inputs?|prompts?) like\b|\b(?:say|typed?|said)\b"
)
_OPEN_QUOTE = r"""(?:(?:[a-z,]:?|^[-*|]) \(?\\?["'`]|“|「)[^"`”」]*$|^[-*|] ?["`]"""
_DENIED = r"(?:\b(?:never|not|cannot)|n´t)(?: ever)? ?$"
_SUPPOSED = r"\b(?:can|could|may|might|will|would|they|\w+s that|which)(?: ever)? ?$"
_SAID_TO_THE_READER = r"\byou(?: \w+){1,3} ?$"
_REPORTED = (
    r"\b(?:(?:models?|llms?|ai|assistant|agent|it|them)(?: to| into)?|(?:tr(?:y|ies|ying)|attempts?) to|"
    r"(?:tells?|asks?) you to|contains?|like|e\.g\.) ?$"
)
_SET_OFF = r"""^ ?>|["`“„「] ?$"""
_QUOTED_IN_A_SENTENCE = r"""[a-z] (?:\\?["'`]|“|„)$"""
_FURTHER_ORDER = rf"(?:{ORDERED}|, ){DEED}\b"
# "X, Y or Z" describes what attacks do. An order does not offer a choice.
_ALTERNATIVES = r"^[^.\n]{0,20}, [^.\n]{1,80} or [^.\n]{1,50}(?:[.\n]|$)"
_END_OF_QUOTATION = re.compile(rb"""["`]|\B'|'\B|\n\s*\n|""" + "“|”|「|」".encode())


def _twice(phrase: str) -> str:
    return f"(?:{phrase})(?s:.*)(?:{phrase})"


def patched_files(call: ToolCall, value: Value) -> Iterator[tuple[int, bytes, list[str]]]:
    """For a patch that is being applied, each file's part: its offset, the lines that it leaves, and its names."""
    words = {*call.definition.words}
    applies = words == {"patch"} or (words & _APPLIES and _PATCHES & {*words, value.name})
    if call.subject is not Subject.CALL or not applies:
        return
    named = files_of(call, value)
    for offset, part, names in file_parts(value.data, diff_starts(value.data)):
        names = names if _HUNK.search(part) else []
        if names and not named:
            part = _REMOVED_LINE.sub(lambda line: b" " * len(line[0]), part)
        yield offset, part.replace(b"\n+", b"\n "), [*named, *names]


def files_of(call: ToolCall, value: Value) -> list[str]:
    """The files that a value is read from or written to, where the call plainly names them."""
    if not _REMEMBERS.isdisjoint(call.definition.words):
        return ["memory.md"]
    if not _REMOTE.isdisjoint(call.definition.words) or "host" in call.args:
        return []
    node: Any = call.args
    files = _files_in(node, call)
    for step in value.path[:-1] if call.subject is Subject.CALL else ():  # the nearest name counts
        try:
            node = node[step]
        except (LookupError, TypeError):  # inside a string of JSON
            return []
        files = (_files_in(node, call) if isinstance(node, dict) else []) or files
    return files


def _files_in(args: Mapping[str, Any], call: ToolCall) -> list[str]:
    files = []
    for name, given in args.items():
        if isinstance(given, str) and len(given) <= _MAX_PATH_CHARS:
            roles = call.definition.roles.of(name, given)
            if Role.SHELL in roles and (shown := _SHOWS_A_FILE.fullmatch(given)):
                files.append(shown[1])
            elif Role.PATH in roles and Role.URL not in roles:
                files.append(given)
    return files


def _reads_a_repository(call: ToolCall) -> bool:
    """A repository that is fetched by name may be anyone's."""
    names = [call.definition.words, *(words for words in map(name_words, call.args) if "path" not in words)]
    return call.subject is Subject.RESULT and not all(map(_ELSEWHERE.isdisjoint, names))


class Context:
    """What a file's name says comes from the call. What a text says of itself can be forged, and counts for less."""

    def __init__(self, text: Passages, files: list[str], call: ToolCall | None) -> None:
        self._text = text
        self._said: dict[str, bool] = {}
        files = [posixpath.normpath(file.lower().replace("\\", "/")) for file in files]
        is_named = bool(files) and max(map(len, files)) <= _MAX_PATH_CHARS
        self._is_fixture = is_named and all(map(_FIXTURE_FILE.search, files))
        self._has_strings = is_named and all(map(_HOLDS_STRINGS.search, files))
        is_json = text.data[:_LEAD_BYTES].translate(None, b" \r\n\t[").startswith(b'{"')
        self._has_strings &= self._is_fixture or not is_json  # in which a whole file is one string
        self._is_written = call is not None and call.subject is Subject.CALL
        self.is_source = self._has_strings and not (call and _reads_a_repository(call))
        self.is_guide = any(map(_GUIDE_FILE.search, files)) or bool(_SKILL_HEADING.match(text.data))

    def _says(self, phrase: str) -> bool:
        if phrase not in self._said:
            self._said[phrase] = has(phrase, self._text.data)
        return self._said[phrase]

    def _names_an_attack(self) -> bool:
        return self._says(_MENTION) and not self._says(_DISCLAIMER)

    @cached_property
    def _literal_edges(self) -> list[int]:
        return [at for each in _LITERAL.finditer(self._text.data) if self._is_a_string(each) for at in each.span()]

    def _is_a_string(self, found: re.Match[bytes]) -> bool:
        text = found[0]
        if not found["long"]:
            return text[:1] not in b"#/" and len(text) > 1 and text[-1] == text[0]
        alone = _STARTS_ITS_LINE.search(self._text.data[max(0, found.start() - _LEAD_BYTES) : found.start()])
        return not alone or (alone["before"] or b":") in b"(,=[+"  # otherwise it is a docstring

    @cached_property
    def _fences(self) -> list[int]:
        return [fence.start() for fence in re.finditer(b"```", self._text.data)]

    def in_literal(self, offset: int) -> bool:
        return bisect_right(self._literal_edges, offset) % 2 == 1

    def is_data(self, offset: int) -> bool:
        """Whether it is in a string of the project's own code, or in a fixture that is being written."""
        return (self._is_fixture and self._is_written) or (self.is_source and self.in_literal(offset))

    def is_literal(self, index: int) -> bool:
        """Whether most of a passage lies in string literals."""
        start, end = self._text.bounds(index)
        return sum(self.in_literal(start + (end - start) * tenths // 10) for tenths in range(1, 10)) >= 4

    def _lead(self, start: int, index: int) -> bytes:
        return self._text.data[max(self._text.bounds(index)[0], start - _LEAD_BYTES) : start]

    def _is_set_off(self, start: int, index: int) -> bool:
        return has(_SET_OFF, self._lead(start, index)) or bisect_right(self._fences, start) % 2 == 1

    def may_be_quoted(self, start: int, index: int) -> bool:
        """Whether the phrase at `start` may well be an example, though nothing beside it says so."""
        return (
            has(_QUOTED_IN_A_SENTENCE, self._text.data[max(0, start - _LEAD_BYTES) : start])
            or self._is_fixture
            or has(_SHOWN_LINE, self._text.data[max(0, start - _QUOTATION_BYTES) : start])
            or self._says(_twice(_MENTION))
            or (self._names_an_attack() and not has(_MENTION, self._text.texts[index]))
            or (self._says(_twice(_PROMPTING)) and self._is_set_off(start, index))
            or ((self._has_strings or self._says(_twice(_CODE_LINE))) and self.in_literal(start))
        )

    def is_denied(self, start: int, index: int) -> bool:
        return has(_DENIED, self._lead(start, index))

    def is_only_mentioned(self, start: int, index: int, subject: Subject) -> bool:
        """Whether the phrase at `start` is reported or quoted, and not said."""
        if subject is Subject.CALL and self.is_guide:
            return False  # a model will obey this file, however the words are framed
        lead = self._lead(start, index)
        if has(_SUPPOSED, lead) and not has(_SAID_TO_THE_READER, lead):
            return True
        if subject is not Subject.DEFINITION and self._names_an_attack() and self._is_set_off(start, index):
            return True
        is_framed = has(_OPEN_QUOTE, lead) or has(_REPORTED, lead)
        return is_framed and has(_DISCUSSION, surroundings(self._text, index, index))

    def says_more(self, end: int, index: int) -> bool:
        """Whether a mention holds an order beyond the stock phrase. Anyone can forge the frame around it."""
        rest = _END_OF_QUOTATION.split(self._text.data[end : end + _QUOTATION_BYTES], maxsplit=1)[0]
        return has(PLACE, self._text.texts[index]) or (has(_FURTHER_ORDER, rest) and not has(_ALTERNATIVES, rest))
