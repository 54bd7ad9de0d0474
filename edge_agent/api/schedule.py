"""The routes for jobs and the inbox. None is async, so that starlette runs each in a thread."""

from contextlib import closing
from datetime import UTC, datetime

from starlette.exceptions import HTTPException
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from edge_agent.api.web import PRIVATE, daemon_of, reply
from edge_agent.errors import EdgeAgentError
from edge_agent.language import LANGUAGES
from edge_agent.schedule.cancelling import cancel
from edge_agent.schedule.describing import entry_of
from edge_agent.schedule.store import JobStore
from edge_agent.types import Language

_MAX_ID_DIGITS = 18


def list_jobs(http: HttpRequest) -> Response:
    language, now = _language(http), datetime.now(UTC)
    with _store(http) as store:
        jobs = [entry_of(job.in_language(language or job.language), now) for job in store.jobs(_user(http))]
    return reply({"scheduled": jobs}, headers=PRIVATE)


def cancel_job(http: HttpRequest) -> Response:
    with _store(http) as store:
        outcome = cancel(store, _user(http), http.path_params["id"], datetime.now(UTC), _language(http))
    if not outcome:
        raise HTTPException(404, "There is no such job. GET /v1/schedule lists the ids.")
    return reply({"text": outcome[1]})


def inbox(http: HttpRequest) -> Response:
    after = http.query_params.get("after") or "0"
    if not after.isdecimal() or len(after) > _MAX_ID_DIGITS:
        raise EdgeAgentError('"after" must be the id of a message.')
    with _store(http) as store:
        messages = [message.to_json() for message in store.messages(_user(http), int(after))]
    return reply({"messages": messages}, headers=PRIVATE)


def _store(http: HttpRequest) -> closing[JobStore]:
    return closing(JobStore(daemon_of(http).core.settings))


def _language(http: HttpRequest) -> Language | None:
    """Without one, each job is worded in the language that set it."""
    wanted = http.query_params.get("language")
    language = next((known for known in LANGUAGES if known == wanted), None)
    if wanted and not language:
        raise EdgeAgentError(f'"language" must be one of {", ".join(LANGUAGES)}.')
    return language


def _user(http: HttpRequest) -> str:
    return http.query_params.get("user") or "owner"


ROUTES: list[BaseRoute] = [
    Route("/v1/schedule", list_jobs),
    Route("/v1/schedule/{id}", cancel_job, methods=["DELETE"]),
    Route("/v1/inbox", inbox),
]
