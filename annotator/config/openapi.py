"""The OpenAPI document, built from what each `core.rest.route` declares."""

import inspect
from http import HTTPStatus
from types import NoneType
from typing import Any, get_args

import msgspec
from drf_spectacular import openapi
from drf_spectacular.authentication import TokenScheme

from annotator.core.rest import Operation, Problem

# Holds a Python type in place of its schema until all types are known, so that each can get a unique name.
TYPE_PLACEHOLDER = "x-shape"
FILE = {"type": "string", "format": "binary"}


class ApiTokenScheme(TokenScheme):
    target_class = "annotator.projects.accounts.tokens.TokenAuthentication"


class RouteSchema(openapi.AutoSchema):
    def get_operation(self, path: str, path_regex: str, path_prefix: str, method: str, registry: Any) -> Any:
        operation: Operation | None = getattr(self.view, "operations", {}).get(method.lower())
        if operation is None:
            return None
        self.registry, self.path, self.path_regex, self.method = registry, path, path_regex, method
        summary, _, more = (inspect.getdoc(operation.handler) or "").partition("\n\n")
        roles = f"Roles: {', '.join(operation.roles)}." if operation.roles else "For anyone who is signed in."
        package = operation.handler.__module__.split(".")[-2]
        described = {
            "operationId": f"{package}_{operation.handler.__name__}",
            "summary": summary,
            "description": f"{more}\n\n{roles}".strip(),
            "tags": [package],
            "security": self.get_auth(),
            "parameters": [*self._resolve_path_parameters(_path_variables(path)), *_query_parameters(operation.query)],
            "responses": {str(status): _response(status, shape) for status, shape in _answers(operation).items()},
        }
        if operation.body:
            required = NoneType not in get_args(operation.body)
            described["requestBody"] = {"required": required, "content": _json_content(operation.body)}
        if operation.form:
            fields = _inlined_schema(operation.form)
            fields["properties"]["files"] = {"type": "array", "items": FILE}
            described["requestBody"] = {"required": True, "content": {"multipart/form-data": {"schema": fields}}}
        return described


def _path_variables(path: str) -> list[str]:
    return [part[1:-1] for part in path.split("/") if part.startswith("{")]


def _answers(operation: Operation) -> dict[int, Any]:
    # Any route may raise InputError.
    too_large = [413] if operation.body else []
    return dict.fromkeys([400, 401, 403, 404, *too_large], Problem) | dict(operation.answers)


def _json_content(shape: Any) -> dict[str, Any]:
    return {"application/json": {"schema": {TYPE_PLACEHOLDER: shape}}}


def _response(status: int, shape: Any) -> dict[str, Any]:
    content = {"*/*": {"schema": FILE}} if shape is bytes else _json_content(shape)
    return {"description": HTTPStatus(status).phrase} | ({"content": content} if shape else {})


def _inlined_schema(shape: Any) -> dict[str, Any]:
    """A Struct's own schema, with the enumerations in it written out."""
    _, components = msgspec.json.schema_components([shape], ref_template="{name}")

    def inline(node: Any) -> Any:
        if isinstance(node, list):
            return [inline(each) for each in node]
        if not isinstance(node, dict):
            return node
        return {
            key: inline(value)
            for key, value in (components.get(node.get("$ref", ""), {}) | node).items()
            if key != "$ref"
        }

    return inline(components[shape.__name__])


def _query_parameters(shape: Any) -> list[dict[str, Any]]:
    if shape is None:
        return []
    fields, parameters = _inlined_schema(shape), []
    for name, schema in fields["properties"].items():
        about = {"description": schema.pop("description")} if "description" in schema else {}
        # In a query, a value is left out and never null.
        kinds = [kind for kind in schema.get("anyOf", []) if kind != {"type": "null"}]
        schema = kinds[0] if len(kinds) == 1 else schema
        parameters.append(
            {"name": name, "in": "query", "required": name in fields["required"], "schema": schema} | about
        )
    return parameters


def add_shapes(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Replaces each placeholder with a reference to its type's schema. drf-spectacular calls this last."""
    operations = [operation for path in result["paths"].values() for operation in path.values()]
    parts = [part for each in operations for part in (each.get("requestBody", {}), *each["responses"].values())]
    media = [each for part in parts for each in part.get("content", {}).values() if TYPE_PLACEHOLDER in each["schema"]]
    shapes = [each["schema"][TYPE_PLACEHOLDER] for each in media]
    schemas, components = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    for each, schema in zip(media, schemas, strict=True):
        each["schema"] = schema
    result["components"]["schemas"] = components
    return result
