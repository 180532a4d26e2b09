"""Fetching papers from PubMed and PMC through NCBI's E-utilities."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from html import unescape
from http.client import HTTPException
from urllib.parse import urlencode, urlsplit

from annotator.exchange.formats.literature.jats import article_name
from annotator.exchange.formats.literature.papers import identifier_of
from annotator.exchange.formats.records import InputFile, ReportSetAside, SetAside
from annotator.exchange.formats.xml import elements, text_of
from annotator.exchange.imports.pubmed.cancellable_post import POLL_SECONDS, HttpReply, post
from ml.errors import InputError

BASE_URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/"
NCBI_NOTICE = (
    "Records come from the US National Library of Medicine, through NCBI's E-utilities. NLM does not claim the "
    "copyright on abstracts or articles, but their publishers or authors may, and you must keep to their terms. "
    "See NCBI's Disclaimer and Copyright notice: https://www.ncbi.nlm.nih.gov/About/disclaimer.html"
)

SEARCH_CAP = 9_999
# Seconds to wait before each further try.
PAUSES = (1.0, 2.0, 4.0, 8.0, 16.0)
_BATCH = {"pubmed": 200, "pmc": 20}
_LONGEST_PAUSE = 60
_FIRST_DAY = date(1700, 1, 1)
_QUOTED_BYTES = 20_000
# One batch may fail while others work. After this many failures in a row, NCBI is taken to be down.
_MAX_FAILED_BATCHES = 2
_TRANSIENT = re.compile(
    r"backend|time.?out|timed out|temporar|unavailable|try again|connect|proxy|gateway|external viewer"
    r"|empty response|server error|internal error|rate limit|busy|overload|unable to route|PubOne",
    re.IGNORECASE,
)


class _NoSuchIds(InputError):
    pass


class _TransientError(Exception):
    def __init__(self, why: str, wait: float = 0) -> None:
        super().__init__(why)
        self.wait = wait


def fetch(
    query_or_ids: str | Sequence[str],
    *,
    limit: int | None = None,
    email: str = "",
    api_key: str = "",
    base_url: str = BASE_URL,
    progress: Callable[[int, int], None] = lambda done, total: None,
    set_aside: ReportSetAside | None = None,
) -> Iterator[InputFile]:
    """Yields files of PubMed XML, or of JATS for PMCIDs. Text with nothing but ids is a list; any other is a query.

    `progress` gets the number of papers requested so far and the total, during waits too. `set_aside` gets the ids that
    were not found or not sent, and the papers past the limit. If NCBI fails to send some papers, an error is raised
    after the rest are yielded. With no `set_aside`, ids that were not found are an error too.
    """
    if limit is not None and limit < 1:
        raise InputError("the most papers to fetch must be 1 or more")
    ids: list[str] = []
    done = 0
    client = _Client(base_url or BASE_URL, email, api_key, lambda: progress(done, len(ids)))
    report: ReportSetAside = set_aside or (lambda item: None)
    ids = _wanted_ids(client, query_or_ids, limit, report)
    missing: list[str] = []
    unsent: list[str] = []
    failures, why = 0, ""
    progress(done, len(ids))
    for database, batch in _batches(ids):
        if failures == _MAX_FAILED_BATCHES:
            unsent += batch
            continue
        try:
            source, found = _download(client, database, batch)
        except _NoSuchIds:
            missing += batch
        except InputError as error:
            unsent += batch
            failures, why = failures + 1, str(error)
        else:
            failures = 0
            missing += [each for each in batch if each not in found]
            if found:
                yield source
        progress(done := done + len(batch), len(ids))
    if missing and not unsent and (set_aside is None or len(missing) == len(ids)):
        more = f" and {len(missing) - 20:,} more" if len(missing) > 20 else ""
        raise InputError(f"NCBI has no record of {', '.join(missing[:20])}{more}")
    for each in missing:
        report(SetAside(each, "NCBI has no record with this id"))
    for each in unsent:
        report(SetAside(each, "NCBI failed to send this paper"))
    if unsent:
        some = f"{len(unsent):,} of the {len(ids):,} papers could not be fetched. " if len(unsent) < len(ids) else ""
        raise InputError(some + why)


def _wanted_ids(
    client: "_Client", query_or_ids: str | Sequence[str], limit: int | None, set_aside: ReportSetAside
) -> list[str]:
    text = query_or_ids if isinstance(query_or_ids, str) else " ".join(map(str, query_or_ids))
    words = re.findall(r"[^\s,;]+", re.sub(r"\bPM(?:C?)IDs?\b:?|\ufeff", " ", text, flags=re.IGNORECASE))
    names = [identifier_of(pmid=word, pmcid=word if "PMC" in word.upper() else "") for word in words]
    if not words:
        raise InputError("give a PubMed query, or a list of PMIDs or PMCIDs")
    if all(names):
        ids = list(dict.fromkeys(names))
        count = len(ids)
    elif isinstance(query_or_ids, str) and not (len(names) > 3 and sum(map(bool, names)) > 0.7 * len(names)):
        ids, count = _search(client, " ".join(text.split()), limit, set_aside)
    else:
        raise InputError(f"{words[names.index('')][:80]!r} is neither a PMID nor a PMCID")
    if limit and count > limit:
        set_aside(SetAside("PubMed", f"papers past the limit of {limit:,}: {count - limit:,}", count=count - limit))
    return ids[:limit]


def _search(client: "_Client", query: str, limit: int | None, set_aside: ReportSetAside) -> tuple[list[str], int]:
    page = _page(client, query, limit or SEARCH_CAP)
    if not page.count:
        raise InputError(f"PubMed finds nothing for {query[:200]!r}")
    for phrase in page.ignored:
        set_aside(SetAside("PubMed", f"the search left out {phrase[:200]!r}, which PubMed does not know"))
    wanted = min(page.count, limit or page.count)
    ids: dict[str, None] = {}
    # The range ends in the future, since NCBI's date may be ahead of ours.
    last = date.today() + timedelta(days=366)
    for each in page.ids if wanted <= SEARCH_CAP else _by_dates(client, query, _FIRST_DAY, last):
        ids[each] = None
        if len(ids) == wanted:
            break
    if len(ids) < wanted:
        unlisted = wanted - len(ids)
        set_aside(SetAside("PubMed", f"papers that the search counted but did not list: {unlisted:,}", count=unlisted))
    if not ids:
        raise InputError("PubMed counted papers for this query but listed none. Try again later")
    return list(ids), page.count


def _by_dates(client: "_Client", query: str, first: date, last: date) -> Iterator[str]:
    """Halves the range until each part is under the cap, newest first.

    By entry date, since a paper has only one of those.
    """
    page = _page(client, query, SEARCH_CAP, datetype="edat", mindate=f"{first:%Y/%m/%d}", maxdate=f"{last:%Y/%m/%d}")
    if page.count <= SEARCH_CAP or first == last:
        yield from page.ids
    else:
        middle = first + (last - first) // 2
        yield from _by_dates(client, query, middle + timedelta(days=1), last)
        yield from _by_dates(client, query, first, middle)


@dataclass
class _Page:
    count: int
    ids: list[str]
    ignored: list[str]


def _page(client: "_Client", query: str, most: int, **dates: str) -> _Page:
    reply = client.ask("esearch", "eSearchResult", db="pubmed", term=query, retmax=str(min(most, SEARCH_CAP)), **dates)
    for result in elements(InputFile("", reply), "eSearchResult"):
        if (count := result.findtext("Count", "")).isdecimal():
            ignored = result.xpath("ErrorList/* | WarningList/QuotedPhraseNotFound")
            return _Page(int(count), list(map(text_of, result.iterfind("IdList/Id"))), list(map(text_of, ignored)))
    raise InputError("NCBI's answer to the search has no count. Try again later")


def _batches(ids: list[str]) -> Iterator[tuple[str, list[str]]]:
    for database, size in _BATCH.items():
        own = [each for each in ids if each.startswith("PMC") == (database == "pmc")]
        yield from ((database, own[start : start + size]) for start in range(0, len(own), size))


def _download(client: "_Client", database: str, ids: list[str]) -> tuple[InputFile, set[str]]:
    """The file, and the ids of the papers in it."""
    root = "pmc-articleset" if database == "pmc" else "PubmedArticleSet"
    numbers = ",".join(each.removeprefix("PMC") for each in ids)
    reply = client.ask("efetch", root, db=database, id=numbers, retmode="xml")
    source = InputFile(f"{database}-{ids[0]}.xml", reply, len(reply))
    papers = elements(source, "MedlineCitation", "BookDocument", "article")
    return source, {article_name(each) if each.tag == "article" else text_of(each.find("PMID")) for each in papers}


@dataclass
class _Client:
    base_url: str
    email: str
    api_key: str
    # Called several times a second during any wait. It may raise, to cancel.
    waiting: Callable[[], None]
    ready_at: float = 0

    def ask(self, tool: str, root: str, **fields: str) -> bytes:
        """The body of a complete reply with this root element. Transient errors are retried."""
        if urlsplit(self.base_url).scheme not in ("http", "https"):
            raise InputError("the address of E-utilities must start with https:// or http://")
        fields |= {"tool": "axonote", "email": self.email, "api_key": self.api_key}
        # POST takes any number of ids, and keeps the key out of logs.
        form = urlencode({name: value for name, value in fields.items() if value}).encode()
        pauses = iter(PAUSES)
        while True:
            try:
                return self._checked(self._post(f"{self.base_url.rstrip('/')}/{tool}.fcgi", form), root)
            except _TransientError as fault:
                if (pause := next(pauses, None)) is None:
                    tries = len(PAUSES) + 1
                    raise InputError(f"NCBI gave no answer in {tries} tries ({fault}). Try again later") from None
                self._sleep(max(pause, min(fault.wait, _LONGEST_PAUSE)))

    def _sleep(self, seconds: float) -> None:
        while seconds > 0:
            self.waiting()
            time.sleep(min(seconds, POLL_SECONDS))
            seconds -= POLL_SECONDS

    def _post(self, url: str, form: bytes) -> HttpReply:
        self._sleep(self.ready_at - time.monotonic())
        try:
            return post(url, form, self.waiting)
        except (OSError, HTTPException) as error:
            raise _TransientError(str(getattr(error, "reason", error))) from None
        finally:
            # NCBI allows 3 requests a second, or 10 with a key. Timed from the reply, so that delays cannot bunch
            # requests.
            self.ready_at = time.monotonic() + (0.11 if self.api_key else 0.34)

    def _checked(self, reply: HttpReply, root: str) -> bytes:
        """The status is not enough: NCBI sends its own faults as 400, refusals as 200, and sometimes half a reply."""
        if reply.status in (408, 429) or reply.status >= 500:
            wait = reply.headers.get("Retry-After", "")
            raise _TransientError(f"HTTP {reply.status}", int(wait) if wait.isdecimal() else 0)
        if reply.status >= 300:
            # Such a body may be XML, JSON or a relayed web page, and is often cut short.
            words = re.sub(r"<[^<>]*>", " ", unescape(reply.body[:_QUOTED_BYTES].decode(errors="replace")))
            raise self._error(f"HTTP {reply.status} {words}")
        parts = elements(InputFile("", reply.body), root, "ERROR")
        try:
            found = {each.tag: text_of(each) if each.tag == "ERROR" else "" for each in parts}
        except InputError:
            raise _TransientError("the reply was cut short, or was not XML") from None
        if error := found.get("ERROR"):
            raise self._error(error)
        if root not in found:
            raise _TransientError("the reply was not from E-utilities")
        return reply.body

    def _error(self, words: str) -> Exception:
        # NCBI quotes a key that it refuses, and the project's members read this message.
        words = " ".join((words.replace(self.api_key, "…") if self.api_key else words).split())
        if _TRANSIENT.search(words):
            return _TransientError(words[:300])
        kind = _NoSuchIds if "no correct IDs" in words else InputError
        return kind(f"NCBI refused the request: {words[:300]}")
