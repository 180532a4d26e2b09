"""Django's database sessions, read with a prepared query, since each save and each claim begins by reading one."""

from datetime import datetime

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from annotator.core.prepared_queries import first, prepared


@prepared
def _live_session(key: str, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)


# The class's name salts the signatures of stored sessions, so it must stay the same as Django's.
class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        session = first(_live_session(self.session_key or "", timezone.now()))
        if session is None:
            self._session_key = None
        return session
