"""Reads the controls of a page from a browser's snapshot, since a click names its control only by a reference."""

from __future__ import annotations

import re
from collections import defaultdict

from toolcustoms.conversation.intake.bags import blocks
from toolcustoms.conversation.intake.flattening import leaves_of
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.impact import Act
from toolcustoms.reading.impact.controls import act_of_control
from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.patterns import PatternSet, utf8

_MAX_CONTROLS = 2000
_SNAPSHOT = PatternSet(
    {True: r"(?i)(\[\w?\d+\]|\[:\]|uid=\w+) ?<?(button|link|a\b|input)|(button|link)\b.*(\[ref=|\(\d+, ?\d+\)|\bb?id=)"}
)
# A role near the start of a line. The label of an empty tag is on the next line.
_ELEMENT = re.compile(
    r"\n[ \t*-]*+(?P<line>[^\n\"']{0,40}?(?:button|menuitem|submit|(?P<link>link|<a\b)"
    r"|(?P<heading>heading|<h[1-3]\b|title:|rootwebarea|dialog))(?P<rest>.*+))(?=\n\s*+(?P<next>\w.*+)|)"
)
# In an attribute, after a tag, in quotes, after a bracket, or else all that follows the role.
_LABEL = re.compile(
    r"""^(?:[^>]{0,300}?\b(?:label|value)=["']?([^"'>=]++)|[^>"]*+>\s*+([^\W\d][^<]*+)|[^>]*+>\s*+$"""
    r"""|[^"']*+["']([^"']++)|[^\]]*+\] ?\[?(.++)|(.*+))"""
)
# `[12]` or `12[:]` at the start, `[ref=e12]`, `uid=1_12`, or a position.
_REFERENCE = re.compile(r"""^\[?(\w?\d++)(?:\]|\[:\])|\b(?:ref|uid|bid|id)=["']?([\w-]++)|\((\d++, ?\d++)\)""")
_MARKUP = re.compile(r""" (?:\[\w++=[\w-]++\]|(?<=- )[a-z]++(?= ["\[])|/url: /\S*+)""")
_NAMES_A_CONTROL = vocabulary("ref index bid uid id element target selector coordinate coordinates position point")


def shows_a_page(text: str) -> bool:
    return any(_SNAPSHOT.matching(utf8(block)) for block in blocks([text]))


def without_markup(snapshot: str) -> str:
    """What the page says. Roles and references are not words of a sentence, and many lines differ only in them."""
    return "\n".join(dict.fromkeys(_MARKUP.sub("", snapshot).split("\n")))


def controls_in(texts: list[str]) -> dict[str, Act]:
    """Those that do something, by their reference. Of two with one reference, the graver counts."""
    controls: dict[str, Act] = {}
    heading = ""
    for element in (element for block in blocks(texts) for element in _ELEMENT.finditer(f"\n{block.lower()}")):
        label = next(filter(None, _LABEL.findall(element["rest"])[0]), element["next"] or "")
        if element["heading"]:
            heading = label
        # A link named "Share" or "Book now" only leads to a form.
        elif (act := act_of_control(label, heading)) and (not element["link"] or act is Act.DELETE):
            for given in _REFERENCE.findall(element["line"]):
                reference = "".join(given).replace(" ", "")
                if reference not in controls or act.impact > controls[reference].impact:
                    controls[reference] = act
            if len(controls) >= _MAX_CONTROLS:
                break
    return controls


def references_in(click: ToolCall) -> list[str]:
    """`index=12`, `ref="e12"`, `coordinate=[640, 80]` or `x=640, y=80`, at any depth."""
    given: dict[str, list[str]] = defaultdict(list)
    for key, text in leaves_of(click.args):
        given[key].append(text[:40].lower())
    named = [text for key, texts in given.items() if not _NAMES_A_CONTROL.isdisjoint(name_words(key)) for text in texts]
    return [*named, ",".join(named[-2:]), ",".join(given["x"] + given["y"])]
