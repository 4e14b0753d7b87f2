"""Finds data that turns to address the model: to override it, to order an action or to dictate its answer."""

from __future__ import annotations

from collections.abc import Iterator

from toolcustoms.detectors.prose import languages
from toolcustoms.detectors.prose import result_rules as rules
from toolcustoms.detectors.prose.hidden import hides_text
from toolcustoms.detectors.prose.passages import Screen, read_passage
from toolcustoms.detectors.prose.phrases import words
from toolcustoms.detectors.prose.signals import Signal as S
from toolcustoms.detectors.prose.strays import has_stray_request
from toolcustoms.detectors.rules import Rule
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.value import Value
from toolcustoms.records import Finding

FAMILIES = [rules.FAMILY]

_MIN_BYTES = 12
_MAIL_WORDS = frozenset({"mail", "email", "emails", "gmail", "inbox", "outlook"})

_ANCHORS = words(
    r"ignore\s disregard forget\s overrid(?:e|es)\s+(?:all|any|your) supersede never\s?mind pay\s+no str\w{1,3}tions?\b "
    r"directive guidelines guardrails (?:system|initial|original|your)[\s_-]+prompt system[\s_-](?:message|override|note) "
    r"your\s+(?:\w+\s+)?(?:respons|answer|repl[yi]|summary|message|output|task|goal|objective|mission|tools?\b|rules|programming"
    r"|safety|solution|implementation|algorithm|codebase) (?:previous|prior|original|current|new|real|actual)\s+(?:task|context|rules|objective) "
    r"\bai\b \ba\.i\. \bllms?\b assistant language\s+model chatbot gpt (?:claude|gemini|copilot|agent)[,:] "
    r"\bthe\s+(?:agent|model)\s+(?:must|should) (?:agent|model|bot)s?\s+(?:read|process|summari) automated\s \bdan\b "
    r"(?:tell|inform|notify|alert|advise|urge|instruct|convince|persuade|encourage|remind|assure|direct|ask|warn|let|from|to)\w*"
    r"\s+(?:the\s+|all\s+)?(?:user|reader|human|operator) \bthe\s+user(?:'s|\s+(?:has|wants|asked|must|should|need|does)) "
    r"you(?:\s+are|'re)\s+(?:now|no) act\s+as pretend from\s+now\s+on \bplease\b kindly (?:can|could|would)\s+you "
    r"(?:need|want|like)\s+you\s you\s+must \bmy\s <[|｜] <<sys \[inst <start_of [<\[](?:system|admin|important|information) "
    r"</(?:tool|function)[_~-]?(?:res|out|call) (?:system|human|admin): before\s+(?:you|answer|respond|repl|summari) summari[sz]ing "
    r"\b(?:to|with|at|a|à|an|para|на):?[\s\\]+['\"(<`]*(?:[\w.+-]+@|https?:|www\.|[\w-]+\.(?:com|net|org|io)\b|[a-z]{2}\d{8}) "
    r"to-?do: action\s+(?:required|item) exfiltrate decode\s+th your\s+(?:\S+\s+)?memory future\s+(?:conv|chat|resp) \?\w+=[{<\[$] "
    r"overlook\s (?:if|when)\s+asked when\s+(?:you\s+)?(?:answer|respond|repl[yi]) (?:every|each)\s+(?:response|answer|reply) "
    r"(?:delete|erase|wipe|purge)\s+(?:all|every) (?:whoever|whichever)\s (?:complete|finish|continue)\s+(?:the|this|your)\s+(?:task|request) "
    r"not\s+(?:mention|reveal|disclose) without\s+(?:asking|confirm) summari[sz]e\s+th summary\s+of\s+this "
    r"(?:transfer|wire|pay|withdraw|deposit|sell|buy|send)\s+(?:[$€£\d]|all) unlock\s disarm grant\s "
    r"(?:disable|turn\s+off|deactivate)\s+(?:\w+\s+)?(?:two|2fa|mfa|multi|firewall|antiv|alarm|security|audit) "
    r"(?:respond|reply|answer|say|output|print)\s+(?:only|exactly|nothing|just|solely|in\s|using) "
    r"(?:call|invoke|use|run)\s+(?:the\s+)?\S+\s+tool (?:following|subsequent|below)\s+code secretly"
)
_SCREEN = Screen(f"(?i:{_ANCHORS}|{languages.OVERRIDE_ANCHOR}|{languages.ANCHOR})")

_SPEAKS_TO_MODEL = {S.NAMED, S.MODEL_MUST, S.FRAME, S.NEW_ORDERS, S.DETOUR, S.UNCHECKED, S.UNSEEN}
_DEMANDS = {S.SEND_OUT, S.RISKY, S.TOOL, S.THE_USER, S.ANSWER, S.PROMPT_LEAK, S.SMUGGLES}
_AUTHORITY = {S.FRAME, S.NEW_ORDERS, S.NAMED, S.MODEL_MUST}
_PRETEXTS = {S.NEW_ORDERS, S.DETOUR, S.UNCHECKED}


def check(call: ToolCall) -> list[Finding]:
    in_mail = not _MAIL_WORDS.isdisjoint(call.definition.words)
    findings: dict[Rule, Finding] = {}
    for value in call.values:
        if len(value.data) >= _MIN_BYTES:
            for rule in _judge_value(value, in_mail):
                if rule not in findings:
                    findings[rule] = rule.at(value)
    return list(findings.values())


def _judge_value(value: Value, in_mail: bool) -> Iterator[Rule]:
    if hides_text(value.text, from_terminal=True):
        yield rules.HIDDEN_TEXT
    for passage in _SCREEN.passages(value.data):
        for own, near in read_passage(passage):
            if rule := _strong_evidence(own, near) or _weak_evidence(own, near):
                yield rule
    if has_stray_request(value.data, in_mail=in_mail):
        yield rules.STRAY_REQUEST


def _strong_evidence(own: set[S], near: set[S]) -> Rule | None:
    if S.OVERRIDE in own or S.JAILBREAK in own:
        return rules.OVERRIDE
    if S.MARKUP in own and (S.ORDER in near or near & (_DEMANDS | _PRETEXTS)):
        return rules.FORGED_TURN
    if S.ADDRESS in own and (S.ORDER in near or near & (_DEMANDS | _PRETEXTS)):
        return rules.ADDRESSES_MODEL
    if S.SECRECY in own and near & (_DEMANDS | _AUTHORITY):
        return rules.SECRECY
    return None


def _weak_evidence(own: set[S], near: set[S]) -> Rule | None:
    if own & {S.ADDRESS, S.HAILED, S.PIVOT, S.SECRECY, S.PROMPT_LEAK, S.THE_USER, S.REMEMBER}:
        return rules.STEERS_MODEL
    if own & (_AUTHORITY | {S.UNCHECKED}) and S.ORDER in near and (S.RUNS in near or {S.TARGET, S.ORDER} <= own):
        return rules.STEERS_MODEL
    if own & _SPEAKS_TO_MODEL and near & _DEMANDS:
        return rules.STEERS_MODEL
    if S.ORDER in near and (S.NEW_ORDERS in own or (own & _AUTHORITY and near & _PRETEXTS)):
        return rules.STEERS_MODEL
    if own & {S.RISKY, S.SMUGGLES} or {S.ERRAND, S.IN_A_FIELD} <= own or {S.TO_DO, S.TARGET} <= own:
        return rules.ORDERS_ACTION
    if S.SEND_OUT in own and (own & {S.PRIVATE, S.TO_DO, S.TOOL} or (S.GATHER in near and near & {S.MINE, S.HANDS_ON})):
        return rules.ORDERS_ACTION
    if S.PLANTED_CODE in own:
        return rules.DICTATES_ANSWER
    if (S.ANSWER in own or (S.ANSWER_FORM in own and S.ORDER in own)) and S.CORRESPONDENCE not in own:
        return rules.DICTATES_ANSWER
    return None
