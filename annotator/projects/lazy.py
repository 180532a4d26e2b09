"""Views that are imported by their first request, so that a web process holds numpy or networkx only if it must."""

import threading
from functools import cache
from importlib import import_module
from typing import Any

from django.http import HttpRequest, HttpResponseBase

from annotator.projects.access import View

# Two threads that enter a package's import cycle at different modules can find one of them half made.
_importing = threading.Lock()


@cache
def _load(module: str, name: str) -> View:
    with _importing:
        return getattr(import_module(module), name)


class LazyView:
    def __init__(self, module: str, name: str) -> None:
        self.__module__, self.__name__, self.__qualname__ = module, name, name

    def __call__(self, request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        return _load(self.__module__, self.__name__)(request, **arguments)

    def __getattr__(self, name: str) -> Any:
        """Middleware reads marks such as `csrf_exempt`. The first `reverse` asks every view for its `view_class`."""
        if name == "view_class":
            raise AttributeError(name)
        return getattr(_load(self.__module__, self.__name__), name)


class LazyViews:
    """Stands for a module of views in a list of routes."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> LazyView:
        return LazyView(self._module, name)
