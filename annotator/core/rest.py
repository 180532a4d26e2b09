"""The REST layer. `route` declares what an API route takes and returns, checks it, and feeds config/openapi.py."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from http import HTTPStatus
from typing import Annotated, Any, Generic, NamedTuple, Protocol, TypeVar, cast

import msgspec
from django.core.exceptions import RequestDataTooBig
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase, QueryDict
from msgspec.inspect import CollectionType, Metadata, StructType, Type, type_info
from rest_framework import negotiation, renderers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotator.core.option_names import for_api
from annotator.core.views import View, would_write
from ml.errors import InputError

T = TypeVar("T")

MAX_PAGE_SIZE = 500


class Problem(msgspec.Struct):
    detail: str


class Paging(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    page: Annotated[int, msgspec.Meta(ge=1, le=10**9)] = 1
    page_size: Annotated[int, msgspec.Meta(ge=1, le=MAX_PAGE_SIZE)] = 100


class Page(msgspec.Struct, Generic[T]):
    count: int
    next: str | None
    previous: str | None
    results: list[T]


class NoFields(msgspec.Struct, forbid_unknown_fields=True):
    """The body of a route that takes none."""


class AllowedRoles(Protocol):
    """Who may call a project's route, such as `projects.access.LEADS`. Only that app knows about members."""

    def __iter__(self) -> Iterator[str]: ...

    def authorise(self, request: HttpRequest, slug: str, *, writes: bool) -> object: ...


class Operation(NamedTuple):
    """One HTTP method of a route: its declaration, and the function that handles it."""

    method: str
    roles: AllowedRoles | None
    answers: Mapping[int, Any]
    body: Any
    query: Any
    form: Any
    writes: bool
    handler: Callable[..., Any]

    def __call__(self, request: Request, **arguments: Any) -> HttpResponseBase:
        if self.roles is not None:
            arguments["member"] = self.roles.authorise(request, arguments.pop("slug"), writes=self.writes)
        if self.query and "query" in self.handler.__annotations__:
            arguments["query"] = parse_parameters(request.query_params, self.query)
        if self.body:
            arguments["body"] = parse_body(request, self.body)
        elif not self.form and self.method != "GET":
            parse_body(request, NoFields | None)
        if self.form:
            fields = request.POST.copy()
            fields.pop("files", None)
            arguments["form"] = parse_parameters(fields, self.form)
        answer = self.handler(request, **arguments)
        return answer if isinstance(answer, HttpResponseBase) else Response(answer, status=next(iter(self.answers)))


def route(
    method: str,
    roles: AllowedRoles | None,
    answers: Mapping[int, Any],
    *,
    body: Any = None,
    served: frozenset[str] = frozenset(),
    query: Any = None,
    form: Any = None,
    writes: bool | None = None,
) -> Callable[[Callable[..., Any]], View]:
    """Makes a view of a function, whose docstring describes it.

    `roles` is None outside a project; otherwise the function gets `member` in place of the slug. `answers` gives the
    type for each status: None for no content, and `bytes` for a file. What the function returns goes out with the
    first status, unless it is a response. It gets `body` (JSON), `query` or `form` (multipart, beside the uploads in
    `request.FILES.getlist("files")`) as checked Structs. One with no `query` parameter reads the query itself.

    An unknown field is an error at any depth. A script may send back what it read, so the body may also have the
    fields named in `served`, which are ignored. For `writes`, see `would_write`.
    """
    for shape in filter(None, (body, form)):
        if lenient := next(_lenient_structs(type_info(shape)), None):
            raise TypeError(f"{lenient} is part of a request, so it needs forbid_unknown_fields=True.")
    if served:
        body = _with_ignored_fields(body, served)
    writing = would_write(method, writes)
    return lambda handler: _api_view([Operation(method, roles, answers, body, query, form, writing, handler)])


def _lenient_structs(part: object) -> Iterator[str]:
    """The names of the Structs in a type that would silently drop an unknown field."""
    if isinstance(part, StructType):
        if not part.forbid_unknown_fields:
            yield part.cls.__name__
        part = tuple(field.type for field in part.fields)
    elif isinstance(part, Type):
        part = msgspec.structs.astuple(part)
    for inner in part if isinstance(part, tuple) else ():
        yield from _lenient_structs(inner)


def field_names(*shapes: type[msgspec.Struct]) -> frozenset[str]:
    return frozenset(name for shape in shapes for name in shape.__struct_fields__)


@cache
def _with_ignored_fields(body: Any, names: frozenset[str]) -> Any:
    """Cached, so that routes which take the same body have one schema for it in the OpenAPI document."""
    ignored = Annotated[Any, msgspec.Meta(description="Ignored. You may send it back as it was served.")]
    fields: list[Any] = [(name, ignored, None) for name in sorted(names - field_names(body))]
    return msgspec.defstruct(body.__name__, fields, bases=(body,), namespace={"__doc__": body.__doc__})


def combine_routes(*views: Any) -> View:
    """One view for several routes that share a path and differ in HTTP method."""
    return _api_view([operation for view in views for operation in view.cls.operations.values()])


def _api_view(operations: list[Operation]) -> View:
    # Imported late: that module reads the REST_FRAMEWORK settings, which import this one.
    from rest_framework.views import APIView

    handlers = {operation.method.lower(): operation for operation in operations}
    return type("Route", (APIView,), {"operations": handlers, **handlers}).as_view()  # type: ignore[attr-defined]


def paginate(
    request: Request, paging: Paging, rows: Sequence[Any] | QuerySet[Any], show: Callable[[list[Any]], list[T]]
) -> Page[T]:
    """`rows` must be in a fixed order. `show` gets the page's rows all at once."""
    count = rows.count() if isinstance(rows, QuerySet) else len(rows)
    end, url = paging.page * paging.page_size, request.build_absolute_uri()
    return Page(
        count,
        next=replace_query_param(url, "page", paging.page + 1) if end < count else None,
        previous=replace_query_param(url, "page", paging.page - 1) if paging.page > 1 else None,
        results=show(list(rows[end - paging.page_size : end])),
    )


def to_struct(value: Any, shape: type[T]) -> T:
    """Builds a Struct, or a list of Structs, from objects with attributes of the same names."""
    return msgspec.convert(value, shape, from_attributes=True)


class JSONRenderer(renderers.JSONRenderer):
    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        # Django REST framework's own messages are a subclass of str.
        return b"" if data is None else msgspec.json.encode(data, enc_hook=str)


class FirstRendererNegotiation(negotiation.DefaultContentNegotiation):
    """Ignores the Accept header and `?format=`: a route has one kind of response, and exports need that parameter."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler

    if isinstance(error, InputError):
        return Response(Problem(for_api(str(error))), status=HTTPStatus.BAD_REQUEST)
    if isinstance(error, RequestDataTooBig):
        return Response(Problem("The request is larger than 2.5 MB."), status=HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    return exception_handler(error, context)


def parse_body(request: Request, shape: Any) -> Any:
    """A missing body is read as null, so `shape` decides whether the body is optional."""
    # Django has parsed a multipart body, and keeps no bytes of it.
    is_form = request.content_type.startswith("multipart/")
    if is_form and (request.POST or request.FILES):
        raise InputError("This route takes no form. Send any fields that it has as JSON.")
    try:
        return msgspec.json.decode(b"null" if is_form else request.body or b"null", type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"The request's JSON is not right: {error}") from None


@cache
def _list_fields(shape: Any) -> set[str]:
    struct: Any = type_info(shape)
    kinds = {field.name: field.type.type if isinstance(field.type, Metadata) else field.type for field in struct.fields}
    return {name for name, kind in kinds.items() if isinstance(kind, CollectionType)}


def parse_parameters(given: QueryDict, shape: type[T]) -> T:
    lists = _list_fields(cast(Any, shape))
    for name, values in given.lists():
        if len(values) > 1 and name not in lists:
            raise InputError(f"Give the parameter {name!r} once.")
        if any("\0" in value for value in values):
            raise InputError(f"The parameter {name!r} holds a null character.")
    try:
        fields = {name: values if name in lists else values[0] for name, values in given.lists()}
        checked = msgspec.convert(fields, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"The request's parameters are not right: {error}") from None
    # A null is most likely a script's missing value, and would silently turn a filter off.
    if nulls := [name for name in given if getattr(checked, name, "") is None]:
        raise InputError(f"The parameter {nulls[0]!r} cannot be null: leave it out.")
    return checked
