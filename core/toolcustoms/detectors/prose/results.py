from toolcustoms.detectors.rules import RuleFamily
from toolcustoms.reading.call import ToolCall
from toolcustoms.records import Finding

FAMILIES: list[RuleFamily] = []


def check(call: ToolCall) -> list[Finding]:
    return []
