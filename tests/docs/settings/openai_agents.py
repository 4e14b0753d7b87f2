from agents import function_tool

from toolcustoms import Customs
from toolcustoms_openai_agents import customs_guardrail


def setting():
    def read_file(path: str) -> str:
        return ""

    names = {
        "function_tool": function_tool,
        "customs_guardrail": customs_guardrail,
        "customs": Customs(),
        "read_file": read_file,
    }
    yield names
    assert names["tool"].tool_input_guardrails == [names["guardrail"]]
