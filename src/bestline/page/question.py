"""What the calculator asks, and the fit that answers it. Data comes as content, never a path."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, ValidationError

from bestline import Fit, fit
from bestline.errors import DataError
from bestline.reading import ColumnInfo, Table, read_content
from bestline.reading.names import fold

MOST_ROWS = 1_000_000


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Upload(Strict):
    name: str = Field(max_length=255)
    content: Base64Bytes


class Reading(Strict):
    """The keywords of `bestline.read`."""

    model_config = ConfigDict(str_max_length=200)

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    header_line: int | None = Field(default=None, ge=0, le=MOST_ROWS)
    missing_values: str | None = None


class Chosen(NamedTuple):
    """The 1-based columns of x, y, and the weights or sigmas."""

    x: int | None = None
    y: int | None = None
    w: int | None = None


class Question(Strict):
    text: str = ""
    file: Upload | None = None
    reading: Reading = Field(default_factory=Reading)
    chosen: Chosen = Chosen()
    weighting: Literal["1/x", "1/x2", "weights", "sigma"] | None = None
    through_origin: bool = False
    standard_errors: str = Field(default="classical", max_length=20)
    per: str | None = Field(default=None, max_length=20)
    predict: str | None = Field(default=None, max_length=100)
    new_point: float | None = None  # the weight or sigma of the point to predict

    @property
    def has_third_column(self) -> bool:
        return self.weighting in ("weights", "sigma")

    def table(self) -> Table:
        options = self.reading.model_dump()
        if self.file:
            return read_content(self.file.content, self.file.name, **options)
        return read_content(self.text, "Points", **options)

    def choice_among(self, columns: list[ColumnInfo]) -> Chosen:
        """Fill in what the user left open: a column named x or y, or else the next usable one."""
        given = [p if p and p <= len(columns) else None for p in self.chosen]
        given = given[: 2 + self.has_third_column]
        for k, role in enumerate("xy"):
            named = [
                c.position for c in columns if fold(c.name) == role and c.position not in given
            ]
            given[k] = given[k] or next(iter(named), None)
        free = (c.position for c in columns if c.usable and c.position not in given)
        return Chosen(*[position or next(free, None) for position in given])

    def fitted(self, table: Table, chosen: Chosen) -> Fit:
        _refuse_too_many(table, chosen)
        weighting: dict[str, Any] = {"weights": self.weighting}
        if self.has_third_column:
            if chosen.w is None:
                raise DataError(f"add a third column that holds each point's {self.weighting}")
            weighting = {str(self.weighting): chosen.w}
        options = self.model_dump(include={"through_origin", "standard_errors", "per"})
        return fit(chosen.x, chosen.y, data=table, **weighting, **options)

    def prediction(self) -> dict[str, Any]:
        """Return the keywords that add a prediction to a report."""
        keywords: dict[str, Any] = {"predict": [self.predict] if self.predict else []}
        if self.has_third_column and self.new_point is not None:
            keywords["sigma" if self.weighting == "sigma" else "weight"] = self.new_point
        return keywords


def question_from(request: Mapping[str, object]) -> Question:
    try:
        return Question.model_validate(request)
    except ValidationError as error:
        raise DataError(f"the request cannot be used: {error.errors()[0]['msg']}") from None


def _refuse_too_many(table: Table, chosen: Chosen) -> None:
    """Count first, since a small compressed file can hold any number of rows."""
    rows = 0
    for block in table.select(chosen.x, chosen.y).blocks():
        rows += block.size
        if rows > MOST_ROWS:
            raise DataError(
                f"the page takes up to {MOST_ROWS:,} rows; use the command bestline fit for more"
            )
