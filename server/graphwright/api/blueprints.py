"""Blueprints that describe their routes only when asked. The schemas would take a fifth of a start."""

from collections.abc import Callable
from functools import partial
from typing import Any

from flask_openapi3 import APIBlueprint
from flask_openapi3.types import ParametersTuple


class LazyBlueprint(APIBlueprint):
    def __init__(self, name: str, import_name: str, **options: Any) -> None:
        super().__init__(name, import_name, **options)
        self._undescribed: list[Callable[[], object]] = []

    def _collect_openapi_info(self, rule: str, func: Callable[..., Any], **route: Any) -> ParametersTuple:
        collect = partial(super()._collect_openapi_info, rule, func, **route)
        self._undescribed.append(collect)
        return collect(doc_ui=False)

    def describe(self) -> None:
        """Fills `tags`, `paths` and `components_schemas`."""
        while self._undescribed:
            self._undescribed.pop(0)()
