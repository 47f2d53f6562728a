"""Everything that the calculator shows of a fit."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bestline import Fit
from bestline.errors import DataError
from bestline.page.question import Question, question_from
from bestline.page.wording import readouts, sentence
from bestline.show.document import as_html
from bestline.show.picture import Picture
from bestline.show.plain import plain
from bestline.sums.sums import Array

MOST_DRAWN = 2_000


def answer(request: Mapping[str, object]) -> dict[str, Any]:
    """Return the columns, and a result or a problem. Choosing other columns may be the mend."""
    question = question_from(request)
    reply: dict[str, Any] = {"columns": [], "chosen": [None] * 3}
    try:
        table = question.table()
        columns = table.columns()
        chosen = question.choice_among(columns)
        reply = {"columns": plain(columns), "chosen": chosen}
        return reply | {"result": _result(question.fitted(table, chosen), question)}
    except DataError as error:
        return reply | {"problem": sentence(error)}


def _result(fit: Fit, question: Question) -> dict[str, Any]:
    view = fit.view()
    return {
        "equation": fit.equation,
        "readouts": readouts(fit),
        "per": fit.per,
        "reading": fit.reading,
        "meaning": as_html([view.meaning, view.law]),
        "remarks": as_html([view.flags, view.notes]),
        "details": as_html([view.coefficients, view.method]),
        "steps": fit.steps().html(),
        "picture": _drawn(view.picture),
        "prediction": _prediction(fit, question) if question.predict else None,
    }


def _prediction(fit: Fit, question: Question) -> dict[str, Any]:
    """A bad x to predict at should not take the fit off the page."""
    try:
        view = fit.view(**question.prediction())
    except DataError as error:
        return {"problem": sentence(error)}
    table, at = view.predicted, view.equation.plotted(view.predictions[0].x)
    rows = [pair for pair in zip(table.header, table.rows[0], strict=True) if pair[1]]
    return {"rows": rows[1:], "at": plain([at, view.predictions[0].y])}


def _drawn(picture: Picture) -> dict[str, Any]:
    equation, rows = picture.equation, _sample(picture)

    def listed(values: Array) -> Any:
        return plain(values.tolist())

    return {
        "x_label": equation.x_label(),
        "y_label": equation.y_name,
        "is_date": equation.axis.kind == "date",
        "n": equation.n,
        "x": listed(picture.x[rows]),
        "y": listed(picture.y[rows]),
        "fitted": listed(picture.y[rows] - picture.residuals[rows]),
        "sigma": None if picture.y_sigma is None else listed(picture.y_sigma[rows]),
        "line": {"x": listed(picture.line_x), "y": listed(picture.line_y)},
        "bands": [{"low": listed(low), "high": listed(high)} for _, low, high in picture.bands],
    }


def _sample(picture: Picture) -> Array:
    """Return the rows to draw. The extremes are always among them, so no stray point is hidden."""
    size = len(picture.x)
    if size <= MOST_DRAWN:
        return np.arange(size)
    columns = picture.x, picture.y, picture.residuals
    extremes = np.unique([find(column) for column in columns for find in (np.argmin, np.argmax)])
    others = np.random.default_rng(0).choice(size, MOST_DRAWN, replace=False)
    return np.concatenate([extremes, others[~np.isin(others, extremes)]])[:MOST_DRAWN]
