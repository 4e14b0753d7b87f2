"""`toolcustoms rules`: the built-in rules."""

from __future__ import annotations

import argparse

from toolcustoms.cli.console import Commands, Exit, add_format_option, say, say_json, wants_json
from toolcustoms.detectors import DEFAULT_DETECTORS, RULESET_VERSION


def register(commands: Commands) -> None:
    parser = commands.add_parser("rules", help="list the built-in rules")
    add_format_option(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> Exit:
    if wants_json(options):
        rules = [
            {"id": rule.id, "detector": rule.detector, "severity": rule.severity, "message": rule.message}
            for detector in DEFAULT_DETECTORS
            for rule in detector.rules
        ]
        say_json({"version": RULESET_VERSION, "rules": rules})
        return Exit.OK
    say(f"Rule set version {RULESET_VERSION}")
    for detector in DEFAULT_DETECTORS:
        say("", detector.id, *(f"  {rule.id:36} {rule.severity:8} {rule.message}" for rule in detector.rules))
    return Exit.OK
