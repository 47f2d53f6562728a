"""The routes: the page, its static files, and the three requests that it makes."""

import mimetypes

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles

from bestline.errors import DataError
from bestline.page import calculator, downloads, simulator
from bestline.page.document import STATIC, document
from bestline.page.question import Question
from bestline.page.wording import sentence
from bestline.serve.guard import guarded, refusal

# Windows may call .js plain text, which a browser refuses to run as a module.
mimetypes.add_type("text/javascript", ".js")

routes = FastAPI(openapi_url=None)
routes.mount("/static", StaticFiles(directory=STATIC))
app = guarded(routes)


@routes.get("/")
@routes.get("/simulator")
def page() -> Response:
    return HTMLResponse(document())


@routes.post("/api/calculate")
def calculate(question: Question) -> Response:
    return JSONResponse(calculator.answer(question))


@routes.post("/api/download/{kind}")
def download(kind: downloads.Kind, question: Question) -> Response:
    attached = {"content-disposition": f'attachment; filename="bestline.{kind}"'}
    content = downloads.content(question, kind)
    return Response(content, headers=attached, media_type="application/octet-stream")


@routes.post("/api/simulate")
def simulate(settings: dict[str, object]) -> Response:
    return JSONResponse(simulator.scene(settings))


@routes.exception_handler(DataError)
def _bad_data(_request: Request, error: DataError) -> Response:
    return refusal(422, sentence(error))


@routes.exception_handler(RequestValidationError)
def _bad_request(_request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    field = " ".join(map(str, first["loc"][1:])).replace("_", " ") or "body"
    return refusal(422, f"The request's {field} cannot be used. {first['msg']}.")
