"""The routes: two pages, their static files, and the three requests that they make."""

import json
import mimetypes
from html import escape
from pathlib import Path
from string import Template

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles

from bestline.errors import DataError
from bestline.page import calculator, downloads, simulator
from bestline.page.question import Question
from bestline.page.wording import sentence
from bestline.serve.guard import guarded, refusal
from bestline.teaching.presets import PRESETS

_HERE = Path(calculator.__file__).parent
_VIEWS = {"calculator": "/", "simulator": "/simulator"}

# Windows may call .js plain text, which a browser refuses to run as a module.
mimetypes.add_type("text/javascript", ".js")

routes = FastAPI(openapi_url=None)
routes.mount("/static", StaticFiles(directory=_HERE / "static"))
app = guarded(routes)


def _filled(name: str, **parts: str) -> str:
    return Template((_HERE / "pages" / f"{name}.html").read_text("utf-8")).substitute(parts)


def _page(view: str, **parts: str) -> HTMLResponse:
    links = "".join(
        f'<a href="{path}" aria-current="{"page" if name == view else "false"}">{name.title()}</a>'
        for name, path in _VIEWS.items()
    )
    main = _filled(view, **parts)
    return HTMLResponse(_filled("layout", view=view, title=view.title(), links=links, main=main))


@routes.get(_VIEWS["calculator"])
def calculator_page() -> Response:
    return _page("calculator")


@routes.get(_VIEWS["simulator"])
def simulator_page() -> Response:
    options = [
        f'<option value="{name}" data-sliders="{escape(json.dumps(sliders))}">{p.title}</option>'
        for name, p in PRESETS.items()
        for sliders in [{"slope": p.slope, "noise": p.noise, "n": p.n}]
    ]
    return _page("simulator", presets="".join(options))


@routes.post("/api/calculate")
def calculate(question: Question) -> Response:
    return JSONResponse(calculator.answer(question))


@routes.post("/api/download/{kind}")
def download(kind: downloads.Kind, question: Question) -> Response:
    attached = {"content-disposition": f'attachment; filename="bestline.{kind}"'}
    content = downloads.content(question, kind)
    return Response(content, headers=attached, media_type="application/octet-stream")


@routes.post("/api/simulate")
def simulate(settings: simulator.Settings) -> Response:
    return JSONResponse(simulator.scene(settings))


@routes.exception_handler(DataError)
def _bad_data(_request: Request, error: DataError) -> Response:
    return refusal(422, sentence(error))


@routes.exception_handler(RequestValidationError)
def _bad_request(_request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    field = " ".join(map(str, first["loc"][1:])).replace("_", " ") or "body"
    return refusal(422, f"The request's {field} cannot be used. {first['msg']}.")
