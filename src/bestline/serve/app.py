"""The routes: the page, its static files, and its requests."""

import json
import mimetypes

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from bestline.page.document import STATIC, document
from bestline.page.handlers import handle
from bestline.serve.guard import guarded, refusal

# Windows takes these from its registry, and a browser refuses a file of the wrong type.
for _type, _ending in ("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg"):
    mimetypes.add_type(_type, _ending)


def _page(_request: Request) -> Response:
    return HTMLResponse(document())


async def _api(request: Request) -> Response:
    try:
        body = await request.json()
    except (ValueError, RecursionError):
        return refusal(400, "The request cannot be read as JSON.")
    status, reply = await run_in_threadpool(handle, request.path_params["name"], body)
    return Response(json.dumps(reply, allow_nan=False), status, media_type="application/json")


_ROUTES = [
    Route("/", _page),
    Route("/simulator", _page),
    Route("/api/{name}", _api, methods=["POST"]),
    Mount("/static", StaticFiles(directory=STATIC)),
]
app = guarded(Starlette(routes=_ROUTES))
