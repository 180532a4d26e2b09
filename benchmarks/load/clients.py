"""Curators as threads, each with one kept-alive connection. The client is light, as it shares the servers' cores."""

import random
import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException, RemoteDisconnected
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlsplit

import msgspec

from benchmarks.load.installations import cpu_seconds, note
from benchmarks.support.site import PATIENCE


class Refused(HTTPException):
    pass


class Client:
    def __init__(self, url: str, **headers: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE)
        self._headers = {"Content-Type": "application/json", **headers}

    def send(self, method: str, path: str, body: Any = None) -> tuple[int, bytes]:
        request = (method, path, None if body is None else msgspec.json.encode(body), self._headers)
        reused = self._connection.sock is not None
        try:
            self._connection.request(*request)
            response = self._connection.getresponse()
        except (RemoteDisconnected, BrokenPipeError):
            self._connection.close()
            if not reused:
                raise
            # The server closed an idle connection. A browser opens another, too.
            return self.send(method, path, body)
        return response.status, response.read()

    def call(self, method: str, path: str, body: Any = None) -> Any:
        status, content = self.send(method, path, body)
        if status not in (200, 201):
            raise Refused(f"{method} {path}: {status} {content[:200]!r}")
        return msgspec.json.decode(content)


class Curator(Protocol):
    """Made with a sentence already open."""

    def save_and_next(self) -> None: ...


class Timing(NamedTuple):
    milliseconds: list[float]
    seconds: float
    errors: int

    @property
    def median(self) -> float:
        return statistics.median(self.milliseconds)

    @property
    def p95(self) -> float:
        return statistics.quantiles(self.milliseconds, n=20, method="inclusive")[-1]

    @property
    def rate(self) -> float:
        return len(self.milliseconds) / self.seconds


def _drive(curators: Sequence[Curator], goes_on: Callable[[int, int], bool]) -> Timing:
    """`goes_on` is given a curator's number and how many they have tried, and may make them wait."""
    times: list[float] = []
    errors: list[Exception] = []

    def work(number: int) -> None:
        tried = 0
        while goes_on(number, tried):
            tried += 1
            began = time.perf_counter()
            try:
                curators[number].save_and_next()
                times.append(1000 * (time.perf_counter() - began))
            except (HTTPException, OSError) as error:
                errors.append(error)

    began = time.perf_counter()
    with ThreadPoolExecutor(len(curators)) as threads:
        list(threads.map(work, range(len(curators))))
    if errors:
        note(f"{len(errors)} errors, such as {errors[0]!r}")
    return Timing(times, time.perf_counter() - began, len(errors))


def without_pause(curators: Sequence[Curator], each: int) -> Timing:
    return _drive(curators, lambda number, tried: tried < each)


def at_human_pace(curators: Sequence[Curator], seconds: float, pace: float) -> Timing:
    """Each takes from half to one and a half times `pace` over a sentence, and they begin at scattered moments."""
    end = time.monotonic() + seconds

    def goes_on(number: int, tried: int) -> bool:
        pause = pace * (random.Random(f"{number}:{tried}").random() + 0.5 * bool(tried))
        if in_time := time.monotonic() + pause < end:
            time.sleep(pause)
        return in_time

    return _drive(curators, goes_on)


def one_and_eight(curators: Sequence[Curator], sentences: int, pid: int) -> tuple[Timing, Timing, float]:
    """Once the server is warm, one curator labels `sentences`, and then eight label four times as many.

    The last figure is the milliseconds of CPU that the server's processes used for each of the first.
    """
    without_pause(curators[:8], max(3, sentences // 9))
    used = cpu_seconds(pid)
    one = without_pause(curators[:1], sentences)
    used = cpu_seconds(pid) - used
    return one, without_pause(curators[:8], max(1, sentences // 2)), 1000 * used / sentences
