"""Who may use each route of the site. A route or a method that is not here fails test_access.py.

`page:` stands for /projects/SLUG/ and `api:` for /api/projects/SLUG/.
"""

import re
from typing import NamedTuple

from django.urls import URLResolver, get_resolver

PREFIXES = {"page:": "/projects/<slug>/", "api:": "/api/projects/<slug>/"}

# The administrator is no member. The outsider leads another project, and the former lead was removed from this one.
ADMINISTRATORS = frozenset({"administrator"})
LEADS = ADMINISTRATORS | {"lead"}
CURATORS = LEADS | {"curator"}
OVERSEERS = LEADS | {"viewer"}
MEMBERS = CURATORS | OVERSEERS
ANY_LEAD = LEADS | {"outsider"}
SIGNED_IN = MEMBERS | {"outsider", "former lead"}
EVERYONE = SIGNED_IN | {"stranger"}

TABLE = {
    EVERYONE: """
        GET         /healthz
        GET         /api/schema/
        GET         /api/docs/
        GET POST    /accounts/login/
        GET POST    /accounts/reset/<uidb64>/<token>/
        GET POST    /invitation/<secret>/
        GET POST    /setup/<token>/
    """,
    SIGNED_IN: """
        GET         /
        GET POST    /accounts/me/
        POST        /accounts/logout/
        GET         /api/projects/
    """,
    ANY_LEAD: """
        GET POST    /new/
        POST        /api/projects/
        GET         /jobs/
    """,
    MEMBERS: """
        GET         page:
        GET         page:corpus/
        GET         page:corpus/papers/
        GET         page:corpus/papers/<document_id>/
        GET         page:sentences/<sentence_id>/paper/
        GET         page:guidelines/
        GET         page:jobs/<job_id>/
        GET         page:model/
        GET         page:model/versions/<number>/
        GET         page:sentences/<sentence_id>/
        GET         api:
        GET         api:documents/
        GET         api:documents/<document_id>/
        GET         api:jobs/
        GET         api:jobs/<job_id>/
        GET         api:models/
        GET         api:models/sources/
        GET         api:sentences/
        GET         api:sentences/<sentence_id>/
    """,
    CURATORS: """
        GET         page:answers/
        POST        page:answers/<sentence_id>/
        GET         page:curate/
        GET         page:disputes/settled/
        GET         page:edges/
        GET POST    page:edges/<run_id>/
        POST        page:corpus/papers/<document_id>/add/
        GET         page:sentences/<sentence_id>/paragraph/
        POST        api:documents/<document_id>/claims/
        POST        api:documents/<document_id>/sentences/
        GET         page:sentences/<sentence_id>/history/
        GET         page:sentences/<sentence_id>/precedents/
        GET         api:annotations/
        GET         api:answers/
        POST        api:answers/<sentence_id>/
        GET         api:causes/reviews/
        GET         api:causes/<run_id>/review/edges/
        PUT         api:causes/<run_id>/review/edges/<sampled_id>/
        POST        api:claims/
        GET         api:concepts/
        GET         api:concepts/names/
        GET         api:sentences/<sentence_id>/mention-defaults/
        POST        api:sentences/<sentence_id>/paper-concept/
        POST        api:next/
        GET PUT     api:sentences/<sentence_id>/annotation/
        POST        api:sentences/<sentence_id>/claim/
        PUT         api:sentences/<sentence_id>/draft/
        DELETE      api:sentences/<sentence_id>/draft/
        POST        api:sentences/<sentence_id>/skip/
        DELETE      api:skips/
        GET         api:trail/
    """,
    OVERSEERS: """
        GET         page:model/unfound/
        GET         api:unfound/
        GET         page:agreement/
        GET         page:agreement/methods/
        GET         page:agreement/<name>.csv
        GET         page:agreement/<name>.svg
        GET         page:causes/
        GET         page:causes/model/
        GET         page:causes/model/training/
        GET         page:causes/<run_id>/
        GET         page:causes/<run_id>/about/
        GET         page:causes/<run_id>/review/
        GET         page:exports/
        GET         page:exports/releases/<name>/
        GET         page:exports/releases/<name>/file/
        GET         page:knowledge/
        GET POST    page:model/try/
        GET         api:agreement/
        GET         api:causes/
        GET         api:causes/model/
        GET         api:causes/<run_id>/
        GET         api:causes/<run_id>/evidence/
        GET         api:causes/<run_id>/files/<file>/
        GET         api:causes/<run_id>/graph/
        GET         api:causes/<run_id>/review/
        GET         api:causes/<run_id>/search/
        POST        api:causes/<run_id>/export/
        GET         api:export/
        GET         api:export/report/
        GET         api:knowledge/
        GET         api:knowledge/edges/<edge_id>/evidence/
        GET         api:knowledge/search/
        POST        api:knowledge/export/
        POST        api:predictions/
        POST        api:predictions/files/
        GET         api:releases/
        GET         api:releases/<name>/
        GET         api:releases/<name>/file/
        GET         api:releases/<name>/report/
        GET         api:sentences/<sentence_id>/suggestions/
        GET         api:sources/
    """,
    LEADS: """
        POST        /jobs/<job_id>/cancel/
        GET         page:agreement/cell/
        POST        page:causes/start/
        GET POST    page:causes/<run_id>/corrections/
        POST        page:causes/<run_id>/delete/
        POST        page:causes/<run_id>/review/sample/
        POST        page:causes/<run_id>/review/unblind/
        GET         page:disputes/
        GET         page:disputes/adjudicate/
        GET POST    page:disputes/papers/
        POST        page:exports/
        GET POST    page:imports/
        GET         page:imports/<import_id>/
        GET POST    page:imports/<import_id>/undo/
        GET POST    page:imports/previews/<upload_id>/
        GET POST    page:imports/pubmed/
        GET         page:inbox/
        POST        page:inbox/close-skips/
        POST        page:inbox/passed-over/
        GET POST    page:inbox/<sentence_id>/<member_id>/
        POST        page:jobs/<job_id>/cancel/
        POST        page:knowledge/predict/
        GET POST    page:model/language-model/
        GET         page:model/language-model/runs/
        POST        page:model/language-model/stop/
        POST        page:model/language-model/trial/
        POST        page:model/train/
        GET         page:model/versions/<number>/download/
        POST        page:model/versions/<number>/use/
        GET POST    page:review/
        GET         page:review/labels/
        POST        page:sentences/<sentence_id>/recusal/
        POST        page:sources/<source_id>/delete/
        DELETE      api:sources/<source_id>/
        GET POST    page:settings/
        POST        page:settings/archive/
        POST        page:settings/archive/undo/
        GET POST    page:settings/delete/
        GET POST    page:settings/guidelines/
        GET         page:settings/guidelines/<number>/
        POST        page:settings/guidelines/preview/
        GET POST    page:settings/schema/
        GET POST    page:settings/schema/attribute/
        POST        page:settings/schema/attribute/act/
        GET         page:settings/schema/download/
        GET POST    page:settings/schema/upload/
        GET POST    page:settings/schema/label/
        POST        page:settings/schema/label/act/
        GET POST    page:settings/schema/type/
        POST        page:settings/schema/type/act/
        GET POST    page:settings/filters/
        GET PUT     api:filters/
        GET POST    page:settings/team/
        POST        page:settings/team/invitations/<invitation_id>/withdraw/
        POST        page:settings/delete/download/
        POST        page:settings/team/invite/
        POST        page:settings/team/tokens/<token_id>/revoke/
        POST        page:settings/team/members/<member_id>/
        POST        page:settings/team/sets/<calibration_id>/close/
        GET         page:settings/vocabulary/
        POST        page:settings/vocabulary/accept/
        POST        page:settings/vocabulary/dismiss/
        POST        page:settings/vocabulary/dismissed/<dismissal_id>/undo/
        GET         page:settings/vocabulary/terms/
        POST        page:settings/vocabulary/terms/<term_id>/mark/
        POST        page:settings/vocabulary/terms/<term_id>/remove/
        POST        page:settings/vocabulary/lists/<list_id>/undo/
        POST        page:settings/vocabulary/retry/
        POST        page:vocabulary/upload/
        GET POST    page:imports/terms/<upload_id>/
        PATCH       api:
        DELETE      api:
        POST        api:archive/
        POST        api:archive/undo/
        POST        api:causes/
        POST        api:causes/files/
        DELETE      api:causes/<run_id>/
        POST        api:causes/<run_id>/corrections/
        PUT         api:causes/<run_id>/review/
        POST        api:causes/<run_id>/review/unblind/
        GET         api:disputes/
        GET         api:disputes/documents/
        PUT         api:disputes/documents/<document_id>/
        GET POST    api:imports/
        GET DELETE  api:imports/<import_id>/
        GET         api:imports/<import_id>/set-aside/
        POST        api:imports/pubmed/
        GET         api:inbox/
        POST        api:inbox/close-skips/
        GET POST    api:inbox/passed-over/
        GET POST    api:inbox/<sentence_id>/<member_id>/
        POST        api:invitations/
        POST        api:jobs/<job_id>/cancel/
        POST        api:knowledge/predict/
        POST        api:knowledge/queue/<sentence_id>/
        GET POST    api:language-model/
        POST        api:language-model/stop/
        POST        api:language-model/trial/
        GET POST    api:members/
        PATCH       api:members/<member_id>/
        GET         api:tokens/
        DELETE      api:tokens/<token_id>/
        POST        page:corpus/front/
        POST        page:corpus/front/clear/
        POST DELETE api:queue/front/
        POST        api:models/
        POST        api:models/<number>/use/
        POST        api:export/all-work/
        POST        api:releases/
        GET         api:review/
        POST        api:sentences/<sentence_id>/recusal/
        GET POST    api:sentences/<sentence_id>/review/
        GET PUT     api:sentences/<sentence_id>/verdict/
        POST        api:vocabulary/
    """,
    ADMINISTRATORS: """
        POST        /demo/
        POST        page:causes/model/
        POST        api:causes/model/
    """,
    # For their owners alone: the token is the curator's, and the viewer asked for the prediction.
    frozenset({"curator"}): """
        POST        /accounts/tokens/<token_id>/revoke/
    """,
    frozenset({"viewer"}): """
        GET         page:model/try/<request_id>/
        GET         api:predictions/<request_id>/
        GET         api:predictions/<request_id>/file/
    """,
}


class Rule(NamedTuple):
    method: str
    route: str
    allowed: frozenset[str]

    def __str__(self):
        return f"{self.method} {self.route}"

    @property
    def path(self):
        return re.sub("^(page|api):", lambda match: PREFIXES[match[0]], self.route)

    @property
    def in_project(self):
        return "<slug>" in self.path

    @property
    def in_api(self):
        return self.path.startswith("/api/")


RULES = [
    Rule(method, route, allowed)
    for allowed, lines in TABLE.items()
    for *methods, route in map(str.split, lines.strip().splitlines())
    for method in methods
]


def served_paths(patterns=None, prefix="/"):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + re.sub(r"<\w+:", "<", str(each.pattern))
        yield from served_paths(each.url_patterns, path) if isinstance(each, URLResolver) else [path]
