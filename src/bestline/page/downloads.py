"""The calculator's fit as a file."""

import base64
import json
import threading
from collections.abc import Mapping

import polars as pl
import polars.selectors as cs

from bestline.page.question import Question, question_from

_drawing = threading.Lock()  # Matplotlib's settings are shared between threads


def file(request: Mapping[str, object]) -> dict[str, str]:
    question = question_from({name: request[name] for name in request if name != "kind"})
    return {"content": base64.b64encode(_content(question, str(request.get("kind")))).decode()}


def _content(question: Question, kind: str) -> bytes:
    table = question.table()
    fit = question.fitted(table, question.choice_among(table.columns()))
    if kind == "json":
        return json.dumps(fit.to_dict(**question.prediction()), indent=2).encode()
    if kind == "csv":
        # Its headers are fixed and its cells are numbers or times, so none can be a formula.
        points: pl.DataFrame = fit.points().with_columns(cs.duration().dt.total_nanoseconds() / 1e9)
        return points.write_csv().encode()
    with _drawing:
        if kind == "html":
            return fit.to_html(**question.prediction()).encode()
        return fit.to_image(kind)
