from tests.scenarios import drive_langchain, drive_openai_agents, drive_pydantic_ai

_MODULES = (drive_langchain, drive_openai_agents, drive_pydantic_ai)
DRIVERS = [driver for module in _MODULES for driver in module.DRIVERS]
PAUSING_DRIVERS = [driver for module in _MODULES for driver in getattr(module, "PAUSING_DRIVERS", [])]
