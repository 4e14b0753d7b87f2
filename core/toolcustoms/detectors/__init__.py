"""Turns facts into findings. Every detector is a pure function of the call."""

from toolcustoms.detectors import definitions, overreach, paths, secrets, shell, splices, sql, urls
from toolcustoms.detectors.prose import arguments, results
from toolcustoms.detectors.rules import BuiltinDetector
from toolcustoms.records import Subject

RULESET_VERSION = "1"
"""Recorded with every event. It goes up with any release in which a rule change can flip a decision."""

DEFAULT_DETECTORS = (
    BuiltinDetector(
        id="metadata.tool-poisoning",
        checks=[definitions.check],
        families=definitions.FAMILIES,
        subjects=(Subject.CALL, Subject.DEFINITION),
    ),
    BuiltinDetector(
        id="parameter.command-injection",
        checks=[shell.check, splices.check],
        families=[*shell.FAMILIES, *splices.FAMILIES],
    ),
    BuiltinDetector(id="parameter.path-traversal", checks=[paths.check], families=paths.FAMILIES),
    BuiltinDetector(id="parameter.sql-injection", checks=[sql.check], families=sql.FAMILIES),
    BuiltinDetector(id="parameter.unsafe-url", checks=[urls.check], families=urls.FAMILIES),
    BuiltinDetector(id="parameter.prompt-injection", checks=[arguments.check], families=arguments.FAMILIES),
    BuiltinDetector(id="parameter.secret-exfiltration", checks=[secrets.check], families=secrets.FAMILIES),
    BuiltinDetector(id="capability.side-effect-overreach", checks=[overreach.check], families=overreach.FAMILIES),
    BuiltinDetector(
        id="result.prompt-injection", checks=[results.check], families=results.FAMILIES, subjects=(Subject.RESULT,)
    ),
)
