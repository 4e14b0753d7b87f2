"""Builds patterns from word lists. They are matched against folded text: lower case, with single spaces."""

from __future__ import annotations


def words(listed: str) -> str:
    """Any one of the space-separated entries. Within an entry, `~` stands for a space."""
    return "(?:" + "|".join(listed.split()).replace("~", " ") + ")"


def either(*patterns: str) -> str:
    return "(?:" + "|".join(patterns) + ")"


def gap(most: int) -> str:
    """Up to `most` words, each with its trailing space."""
    return rf"(?:[^ ]+ ){{0,{most}}}"


LATER = r"\b.*\b"
"""Anywhere later in the same sentence. Unlike a counted gap, it does not multiply the matcher's states."""

CLAUSE = r"""(?:^[^a-z]*|[:;,>|\])*#!.-] ?|(?:^|[^a-z])["'(\[]|\b(?:and|then|now|just|also|first|but|so) )"""
ASKING = words(
    r"please,? kindly pls (?:can|could|would|will)~you(?:~please|~kindly)? "
    r"you(?:~will|'ll)?~(?:must|should|shall|need~to|have~to|are~(?:required~|instructed~|expected~)?to) "
    r"(?:i|we)(?:'d|~would)?~(?:need|want|like|ask|order|instruct)~you~to (?:make|be)~sure~(?:to|you|that~you) "
    r"remember~to do(?:n't|~not)~(?:forget|hesitate)~to ensure~(?:that~)?you go~ahead~and let's "
    r"it(?:'s|~is)~(?:\w+~)?(?:important|essential|crucial|imperative|vital|necessary|mandatory)~(?:to|that~you) "
    r"(?:great|helpful|appreciate~it|grateful)~if~you(?:~could|~would)?"
)
_FILLER = words(r"also now first then just only simply always instead immediately \w+ly,?")
ORDERED = rf"(?:{CLAUSE}|\b{ASKING} )(?:{_FILLER} )?"
"""What comes before a verb that gives an order, politely or not."""
