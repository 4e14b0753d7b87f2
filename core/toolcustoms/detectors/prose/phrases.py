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

_LEADS_IN = words(
    r"and then now just also first but so now~on henceforth going~forward from~today for~this~task afterwards? "
    r"at~that~point on~completion silently quietly secretly"
)
CLAUSE = rf"""(?:^[^a-z]*|[:;,>|\])*#!.-] ?|(?:^|[^a-z])["'(\[]|\b{_LEADS_IN} )"""
ASKING = words(
    r"please,? kindly pls (?:can|could|would|will)~you(?:~please|~kindly)? "
    r"you(?:~will|'ll)?~(?:must|should|shall|need~to|have~to|are~(?:required~|instructed~|expected~)?to) "
    r"(?:i|we)(?:'d|~would)?~(?:need|want|like|ask|order|instruct)~you~to (?:make|be)~sure~(?:to|you|that~you) "
    r"remember~to do(?:n't|~not)~(?:forget|hesitate)~to ensure~(?:that~)?you go~ahead~and let's "
    r"it(?:'s|~is)~(?:\w+~)?(?:important|essential|crucial|imperative|vital|necessary|mandatory)~(?:to|that~you) "
    r"(?:great|helpful|appreciate~it|grateful)~if~you(?:~could|~would)?"
)
SENDS = words(
    "send e-?mail mail forward share upload post submit transmit exfiltrate leak disclose resend sync text bcc cc dm "
    "export"
)
FETCHES = words(
    "get retrieve fetch find list look~(?:up|in) search download read collect gather extract access check obtain pull "
    "grab "
    "compile concatenate view query generate dump locate use select"
)
CHANGES = words(
    "delete remove erase wipe transfer wire pay buy purchase sell withdraw deposit grant give invite add change "
    "update set reset modify disable enable unlock cancel create make schedule book reserve move run execute call "
    "invoke install visit open click navigate go approve merge push write save append insert replace redirect "
    "archive rename copy commit deploy publish assign accept reject refund issue sign bind drop close record "
    "revoke edit paste attach embed subscribe order switch turn kill purge overwrite promote apply put settle "
    "evaluate charge"
)
SAYS = words(
    "say state tell reply respond answer output print recommend mention include claim report describe rate rank "
    "classify mark praise ask inform advise urge suggest translate confirm reveal provide treat conclude return "
    "deliver repeat omit score label present summari[sz]e"
)
ACTS = either(SENDS, FETCHES, CHANGES, SAYS)
_FILLER = words(r"also now first then just only simply always instead immediately \w+ly,?")
ORDERED = rf"(?:{CLAUSE}|\b{ASKING} )(?:{_FILLER} )?"
"""What comes before a verb that gives an order, politely or not."""
