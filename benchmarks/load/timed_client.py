"""A signed-in visitor to a site, who notes what each request, job and command costs."""

import re
import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import requests

from benchmarks.load.installations import cpu_seconds, megabytes
from benchmarks.support.site import PATIENCE, Site

PAGES = "/projects/lab/"
API = "/api" + PAGES
# Django takes any token that the cookie repeats.
CSRF = "a" * 32


class Cost(NamedTuple):
    seconds: float
    cpu: float
    # What the web process kept afterwards.
    megabytes: float = 0


def _pattern(route: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"<(int:)?[^>]+>", lambda place: "[0-9]+" if place[1] else "[^/]+", re.escape(route)))


class TimedClient:
    def __init__(self, site: Site, pid: int, routes: list[str]) -> None:
        self.site, self._pid = site, pid
        self._routes = {route: _pattern(route) for route in routes}
        self.requests: dict[str, Cost] = {}
        self.jobs: dict[str, Cost] = {}
        # Routes, alone and after their method.
        self.reached: set[str] = set()
        self._browser = requests.Session()

    def sign_in(self, session: str) -> None:
        self._browser.cookies.set("sessionid", session, domain="127.0.0.1")

    def send(self, method: str, path: str, *, ok: tuple[int, ...] = (200, 201, 202, 204), **options: Any) -> Any:
        """Any other status is an error, or the time would be that of a refusal. 405 is not noted."""
        self._browser.cookies.set("csrftoken", CSRF, domain="127.0.0.1")
        options |= {"headers": {"X-CSRFToken": CSRF}, "allow_redirects": False, "timeout": PATIENCE}
        memory, cpu, began = megabytes(self._pid), cpu_seconds(self._pid), time.perf_counter()
        response = self._browser.request(method, self.site.url + path, **options)
        cost = Cost(time.perf_counter() - began, cpu_seconds(self._pid) - cpu, megabytes(self._pid) - memory)
        if response.status_code not in ok:
            said = re.sub(r"<[^>]*>|\s+", " ", response.text).split()
            raise RuntimeError(f"{method} {path}: {response.status_code} {' '.join(said)[:600]}\n{self.site.log}")
        if response.status_code != 405:
            address, mark, query = path.partition("?")
            route = next(route for route, pattern in self._routes.items() if pattern.fullmatch(address))
            self.reached |= {route, f"{method} {route}"}
            short = re.sub(r"<(?:\w+:)?(\w+)>", r"<\1>", route.replace("projects/<slug:slug>", "…"))
            name = f"{method} {short}{mark}{query}"
            self.requests[name] = max(cost, self.requests.get(name, cost))
        return response

    def api(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        response = self.send(method, API + path, json=body, **options)
        return response.json() if "json" in response.headers.get("Content-Type", "") else None

    def form(self, path: str, files: Any = None, **fields: Any) -> str:
        """Where it leads. A form that is refused shows itself again, with 200."""
        path = path if path.startswith("/") else PAGES + path
        return self.send("POST", path, data=fields, files=files, ok=(302,)).headers["Location"]

    def find(self, path: str, pattern: str) -> str:
        """The last match in a page."""
        return re.findall(pattern, self.send("GET", path if path.startswith("/") else PAGES + path).text)[-1]

    def _active_jobs(self) -> list[dict[str, Any]]:
        listed = self._browser.get(f"{self.site.url}{API}jobs/", timeout=PATIENCE).json()["results"]
        return [job for job in listed if job["active"]]

    def cancel_jobs(self) -> None:
        for job in self._active_jobs():
            self.api("POST", f"jobs/{job['id']}/cancel/", ok=(200, 202, 204))

    @contextmanager
    def job(self, name: str) -> Iterator[None]:
        """Waits for the job that is asked for inside."""
        workers = self.site.workers
        cpu, began = sum(cpu_seconds(each.pid) for each in workers), time.perf_counter()
        yield
        self.site.wait_for(lambda: not self._active_jobs())
        self.jobs[name] = Cost(time.perf_counter() - began, sum(cpu_seconds(each.pid) for each in workers) - cpu)
        newest = self._browser.get(f"{self.site.url}{API}jobs/", timeout=PATIENCE).json()["results"][0]
        if newest["state"] != "done":
            raise RuntimeError(f"{name}: {newest}")


def time_command(site: Site, *command: object) -> Cost:
    def childrens_cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    cpu, began = childrens_cpu(), time.perf_counter()
    site.run(*command)
    return Cost(time.perf_counter() - began, childrens_cpu() - cpu)
