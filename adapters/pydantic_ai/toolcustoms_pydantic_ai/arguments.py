"""Validated arguments under the names that the schema shows, which are the names that a policy uses."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import AliasChoices, BaseModel, RootModel

from toolcustoms_pydantic_ai.internals import FunctionSchema, parameter_aliases

# Anything deeper is passed as it is, and the engine applies its own limit.
_MAX_DEPTH = 64


def as_shown(args: Mapping[str, Any], function: FunctionSchema | None) -> dict[str, Any]:
    """A view for inspection, with every value that the function will get."""
    if function is None:
        return dict(args)
    view = {name: _view(value, ()) for name, value in args.items()}
    lone = function.single_arg_name
    if lone is not None and isinstance(view.get(lone), dict):
        fields = view.pop(lone)
        if not hasattr(args[lone], "__pydantic_fields__"):
            fields = _renamed(fields, function)
        return _distinct([*fields.items(), *view.items()])
    return view if lone else _renamed(view, function)


def _renamed(values: dict[str, Any], function: FunctionSchema) -> dict[str, Any]:
    aliases = parameter_aliases(function)
    return _distinct((_shown_name(name, aliases.get(name)), value) for name, value in values.items())


def _view(value: Any, parents: tuple[int, ...]) -> Any:
    if type(value) is str or id(value) in parents or len(parents) > _MAX_DEPTH:
        return value
    parents = (*parents, id(value))
    if isinstance(value, RootModel):
        return _view(value.root, parents)
    if type(value) is dict:
        return {key: _view(item, parents) for key, item in value.items()}
    if type(value) in (list, tuple):
        return [_view(item, parents) for item in value]
    if isinstance(value, BaseModel) or (dataclasses.is_dataclass(value) and not isinstance(value, type)):
        return _distinct((name, _view(item, parents)) for name, item in _fields(value))
    return value


def _fields(value: Any) -> Iterable[tuple[str, Any]]:
    declared = getattr(type(value), "__pydantic_fields__", {})
    if not isinstance(value, BaseModel):
        for name in (field.name for field in dataclasses.fields(value)):
            alias = declared[name].validation_alias if name in declared else None
            yield _shown_name(name, alias), getattr(value, name, None)
        return
    by_alias = value.model_config.get("validate_by_alias", True)
    for name, item in vars(value).items():
        field = declared.get(name)
        # A generated id or time is not the model's choice, and would make every resumed call a different call.
        generated = field and field.default_factory and not field.default_factory_takes_validated_data
        if not generated or name in value.model_fields_set or isinstance(item, list | dict | set | BaseModel):
            yield _shown_name(name, field.validation_alias if field and by_alias else None), item
    yield from (value.model_extra or {}).items()


def _shown_name(name: str, alias: Any) -> str:
    """Pydantic shows the first choice that is a plain name."""
    if isinstance(alias, AliasChoices):
        alias = alias.convert_to_aliases()
    if isinstance(alias, list):
        alias = next((path[0] for path in alias if isinstance(path, list) and len(path) == 1), None)
    return alias if isinstance(alias, str) else name


def _distinct(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """An extra field may share a name with an alias, and neither may hide the other."""
    result: dict[str, Any] = {}
    for name, value in pairs:
        while name in result:
            name = f"{name} {len(result)}"
        result[name] = value
    return result
