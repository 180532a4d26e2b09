"""The load benchmark is too slow for CI, and names some of its functions in strings that no linter follows."""

import re
from importlib import import_module
from pathlib import Path

import benchmarks.load


def test_every_function_that_it_calls_inside_a_site_exists():
    source = "".join(path.read_text() for path in Path(benchmarks.load.__path__[0]).glob("*.py"))
    called = re.findall(r'\bcall\((?:\w+\.)?site, "(\w+)\.(\w+)"', source)
    assert called
    for module, name in called:
        assert callable(getattr(import_module(f"benchmarks.load.{module}"), name))
