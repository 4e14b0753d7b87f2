"""`toolcustoms policy learn` and `replay`: a policy from recorded calls, and recorded calls against a policy."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Sequence

from toolcustoms.api.customs import Customs
from toolcustoms.audit.learn import PolicyDraft
from toolcustoms.audit.replay import NO_ARGUMENTS, Recording
from toolcustoms.cli import trails
from toolcustoms.cli.console import (
    BadInput,
    Commands,
    Exit,
    add_format_option,
    add_output_option,
    complain,
    say,
    say_json,
    wants_json,
    write_new_file,
)
from toolcustoms.detectors import DEFAULT_DETECTORS
from toolcustoms.detectors.catalogue import ENGINE, POLICY
from toolcustoms.engine import Caller, engine_of
from toolcustoms.engine.freezing import FROZEN
from toolcustoms.policy import Policy
from toolcustoms.policy.budgets import OVER_BUDGET
from toolcustoms.records import Finding, Subject
from toolcustoms.texts import counted

# What a replay works out again. Other findings, such as those of the user's own detectors, are taken as recorded.
_REPLAYED = {*(detector.id for detector in DEFAULT_DETECTORS), POLICY, "policy.rules", ENGINE}


def register(actions: Commands) -> None:
    parser = actions.add_parser("learn", help="draft a least-privilege policy from recorded calls")
    trails.add_store_argument(parser)
    trails.add_filter_options(parser)
    parser.add_argument(
        "--base", metavar="FOLDER", help="the absolute folder that the tools' relative paths start from"
    )
    add_output_option(parser)
    parser.set_defaults(run=learn)

    parser = actions.add_parser("replay", help="list the recorded decisions that a policy would change")
    trails.add_store_argument(parser)
    trails.add_filter_options(parser)
    parser.add_argument("--policy", required=True, metavar="FILE")
    add_format_option(parser)
    parser.set_defaults(run=replay)


def learn(options: argparse.Namespace) -> Exit:
    base = Policy(base=options.base).base
    draft = PolicyDraft(None if base is None else str(base))
    recording = Recording(trails.read_events(options.store), trails.event_filter(options))
    for call in recording.permitted_calls():
        draft.see(call)
    _report(f"learned from {counted(draft.calls, 'call')}", draft.calls, recording, draft.left_out(recording.skipped))
    write_new_file(options.output, draft.to_yaml(recording.skipped))
    return Exit.OK


def replay(options: argparse.Namespace) -> Exit:
    carried: list[Finding] = []
    customs = Customs(policy=options.policy, detectors=[*DEFAULT_DETECTORS, lambda call: carried])
    recording = Recording(trails.read_events(options.store), trails.event_filter(options))
    engine = engine_of(customs)
    replayed = changed = controlled = 0
    for event, tool, args in recording.exact_calls():
        carried[:] = (finding for finding in event.findings if finding.detector not in _REPLAYED)
        controls = list(filter(_is_a_control, event.findings))
        verdict = engine.examine(Subject.CALL, tool, args, Caller(event.context)).with_findings(controls).verdict
        controlled += bool(controls)
        replayed += 1
        if verdict.decision != event.decision:
            changed += 1
            if wants_json(options):
                say_json(
                    {"sequence": event.sequence, "was": event.decision, "args": args, "verdict": verdict.to_dict()}
                )
            else:
                say(f"{event.sequence:>7} {event.tool}: {event.decision} -> {verdict.decision}")
                say(*(f"{'':10}{finding}" for finding in verdict.findings))
    notes = ["the policy's budgets were left out: a replay cannot count them"] if engine.policy.meters() else []
    if controlled:
        notes.append(f"the findings of a budget or a freeze were kept as recorded for {counted(controlled, 'call')}")
    sys.stdout.flush()  # or in one pipe with standard error, the rows would follow their summary
    _report(f"replayed {counted(replayed, 'call')}; {changed:,} would change", replayed, recording, notes)
    return Exit.OK


def _is_a_control(finding: Finding) -> bool:
    """Budgets and freezes depend on what the store held at the time. A budget that could not count is one too."""
    is_uncounted = finding.detector == POLICY and finding.message.startswith("the budget cannot be checked")
    return finding.rule in (OVER_BUDGET, FROZEN) or is_uncounted


def _report(summary: str, used: int, recording: Recording, notes: Sequence[str]) -> None:
    skipped = sum(recording.skipped.values(), Counter[str]())
    unused = (f"could not use {counted(count, 'call')}: {reason}" for reason, count in skipped.items())
    lines = [summary, *unused, *notes]
    if skipped[NO_ARGUMENTS]:
        lines.append("arguments are recorded only with Customs(record_args=True)")
    if not used:
        raise BadInput("\n".join(lines))
    complain("\n".join(lines))
