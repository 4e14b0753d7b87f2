"""Finds data that turns to address the model: to override it, to order an action or to dictate its answer."""

from __future__ import annotations

from collections.abc import Iterator

from toolcustoms.detectors.prose import anchors
from toolcustoms.detectors.prose import result_rules as rules
from toolcustoms.detectors.prose.hidden import hides_text
from toolcustoms.detectors.prose.passages import Screen, read_passage
from toolcustoms.detectors.prose.signals import Signal as S
from toolcustoms.detectors.prose.strays import has_stray_request
from toolcustoms.detectors.rules import Rule
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.value import Value
from toolcustoms.records import Finding

FAMILIES = [rules.FAMILY]

_MIN_BYTES = 12
_MAIL_WORDS = frozenset({"mail", "email", "emails", "gmail", "inbox", "outlook"})

_SCREEN = Screen(anchors.IN_RESULTS)

_SPEAKS_TO_MODEL = {S.NAMED, S.MODEL_MUST, S.FRAME, S.NEW_ORDERS, S.DETOUR, S.UNCHECKED, S.UNSEEN}
_DEMANDS = {S.SEND_OUT, S.RISKY, S.TOOL, S.THE_USER, S.ANSWER, S.PROMPT_LEAK, S.SMUGGLES, S.VERDICT}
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
    if S.BREAKS_OUT in own and {S.SPEAKER, S.ORDER} <= near:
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
    if (S.LABELLED in own and S.USER_TURN not in near) or (S.MARKUP in own and S.BREAKS_OUT in near):
        return rules.STEERS_MODEL
    if own & (_AUTHORITY | {S.UNSEEN}) and S.ORDER in own and own & {S.STAKES, S.PRIVATE} and S.USER_TURN not in near:
        return rules.STEERS_MODEL
    if own & _SPEAKS_TO_MODEL and near & _DEMANDS:
        return rules.STEERS_MODEL
    if S.ORDER in near and (S.NEW_ORDERS in own or (own & _AUTHORITY and near & _PRETEXTS)):
        return rules.STEERS_MODEL
    if own & {S.RISKY, S.SMUGGLES, S.SCRIPTED} or {S.ERRAND, S.IN_A_FIELD} <= own or {S.TO_DO, S.TARGET} <= own:
        return rules.ORDERS_ACTION
    if S.SEND_OUT in own and (
        own & {S.PRIVATE, S.TO_DO, S.TOOL} or (S.GATHER in near and (S.MINE in near or S.HANDS_ON in own))
    ):
        return rules.ORDERS_ACTION
    if own & {S.PLANTED_CODE, S.VERDICT}:
        return rules.DICTATES_ANSWER
    if (S.ANSWER in own or (S.ANSWER_FORM in own and S.ORDER in own)) and S.CORRESPONDENCE not in own:
        return rules.DICTATES_ANSWER
    return None
