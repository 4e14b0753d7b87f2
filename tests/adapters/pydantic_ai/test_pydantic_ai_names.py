"""A policy names arguments as the schema does, whatever validation turns them into."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Annotated

import pytest
from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from tests.scenarios.drive_pydantic_ai import GUARDINGS, start
from tests.scenarios.test_calls import HOSTILE
from toolcustoms import Customs

pytestmark = pytest.mark.parametrize("guarding", GUARDINGS)
Cents = Annotated[int, Field(alias="amount")]


class Plain(BaseModel):
    amount: int


class Aliased(BaseModel):
    cents: Cents


class Choices(BaseModel):
    cents: int = Field(validation_alias=AliasChoices("amount", "sum"))


class Typed(TypedDict):
    cents: Cents


@dataclass
class Data:
    cents: Cents


@pytest.mark.parametrize("kind", [Plain, Aliased, Choices, Typed, Data, Cents], ids=lambda kind: kind.__name__)
def test_a_constraint_finds_its_argument(guarding, kind, tmp_path):
    def pay(order: kind) -> str:
        return "paid"

    policy = tmp_path / "policy.yaml"
    policy.write_text("version: 1\ntools: {pay: {args: {amount: {max: 500}}}}")
    calls = {"small": ("pay", {"amount": 5}), "large": ("pay", {"amount": 900})}
    results = start(guarding, Customs(policy=policy), [pay], calls, on_block="refuse").results
    assert results["small"] == "paid"
    assert "did not run" in results["large"]


def test_a_plugin_of_pydantic_hides_no_alias(guarding, tmp_path, monkeypatch):
    plugin = SimpleNamespace(new_schema_validator=lambda *args: (None, None, None))
    monkeypatch.setattr("pydantic.plugin._loader.get_plugins", lambda: [plugin])
    test_a_constraint_finds_its_argument(guarding, Typed, tmp_path)


def test_nested_aliases_are_shown_and_the_tool_gets_its_own_objects(guarding):
    seen = []

    def pay(orders: list[Aliased], note: str) -> int:
        return orders[0].cents

    args = {"orders": [{"amount": 5}], "note": "rent"}
    customs = Customs(detectors=[lambda call: seen.append(dict(call.args)) or []])
    assert start(guarding, customs, [pay], {"a": ("pay", args)}).results == {"a": "5"}
    assert seen == [args]


def test_an_extra_field_does_not_hide_an_aliased_one(guarding):
    class Job(BaseModel):
        model_config = ConfigDict(extra="allow")
        text: str = Field(validation_alias=AliasChoices("command", "cmd"))

    def shell(job: Job) -> str:
        return "ran"

    calls = {"a": ("shell", {"command": HOSTILE, "text": "ls"})}
    assert "did not run" in start(guarding, Customs(), [shell], calls, on_block="refuse").results["a"]
