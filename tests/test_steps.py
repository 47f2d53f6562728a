"""The worked steps, checked as a student would: from the printed text alone."""

import re
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest

import bestline
from bestline.show.working.steps import steps_of

X, Y = [0, 1, 2, 3, 4], [1, 3, 2, 5, 4]
NUMBER = r"\d+\.?\d*(?:e[+-]\d+)?"


def steps(x, y, rows=True, **options):
    fit = bestline.fit(x, y, **options)
    return fit.steps() if rows else steps_of(fit._model, fit.view().equation, None, fit.weighting)


def by_hand(formula):
    for printed, python in (("−", "-"), ("×", "*"), ("²", "**2")):
        formula = formula.replace(printed, python)
    return eval(re.sub(f"({NUMBER})", r"Fraction('\1')", formula))


def agrees(redone, printed):
    """Whether a result rounds to what was printed. Zeros at the end may have been left off."""
    mantissa, _, exponent = printed.partition("e")
    unit = Fraction(10) ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    return abs(redone - Fraction(printed)) <= unit * Fraction(503, 1000)


def lines_of(working):
    lines = [line.strip() for line in str(working).splitlines() if not line.endswith(".")]
    return [line.split(" = ") for line in lines if " = " in line]


def results(working):
    return {sides[0]: sides[-1] for sides in lines_of(working)}


def tables(working):
    for text in re.findall(r"^ +point .*?^ +total.*?$", str(working), re.M | re.S):
        header, *rows, totals = (re.split(r" {3,}", line.strip()) for line in text.splitlines())
        yield [dict(zip(header, row, strict=True)) for row in rows], totals[1:], header


def scattered(seed, n, offset=0.0, scale=1.0, noise=1.0):
    random = np.random.default_rng(seed)
    x = random.uniform(1, 10, n).round(seed % 4 + 1)
    return x * scale + offset, (random.normal() * x + noise * random.normal(size=n)) * scale


CASES = {
    **{f"random {seed}": (*scattered(seed, 3 + seed), {}) for seed in range(24)},
    "long": (*scattered(1, 500), {}),
    "tight": (*scattered(2, 9, noise=1e-6), {}),
    "huge": (*scattered(3, 7, scale=1e100), {}),
    "tiny": (*scattered(4, 7, scale=1e-100), {}),
    "offset": (*scattered(5, 7, offset=1.8e9), {}),
    "far offset": ([18 * 10**17 + 100 * i for i in X], Y, {}),
    "offset y": (X, [1e12 + v for v in Y], {}),
    "1/x2": (*scattered(6, 7), {"weights": "1/x2"}),
    "weights": (X, Y, {"weights": [1, 2, 3, 0.5, 7]}),
    "sigma": (X, Y, {"sigma": [0.1, 0.3, 0.2, 0.7, 0.1]}),
    "origin": (*scattered(7, 7), {"through_origin": True, "weights": "1/x"}),
    "one point": ([3], [1], {"through_origin": True}),
    "dates": (np.add(X, 20_000).astype("M8[D]"), Y, {"per": "year"}),
    "dates from zero": (np.add(X, 20_000).astype("M8[D]"), Y, {"through_origin": True}),
    "flat": ([1, 2, 4, 8, 9, 11, 15], [0.7] * 7, {}),
    "two points": ([1, 4], [2, 7], {}),
    "thirds": ([3, 6, 12], [1, 2, 4], {}),
    "float32": (np.float32([0.1, 0.2, 0.7]), np.float32([0.3, 0.9, 1.1]), {}),
}


@pytest.mark.parametrize("rows", [True, False])
@pytest.mark.parametrize("case", CASES)
def test_each_line_follows_from_its_printed_numbers(case, rows):
    x, y, options = CASES[case]
    working = steps(x, y, rows, **options)
    worked = [sides for sides in lines_of(working) if len(sides) == 4]
    assert len(worked) >= 2
    for _, _, numbers, result in worked:
        assert agrees(by_hand(numbers), result), (numbers, result)
    slope = bestline.fit(x, y, **options).slope
    assert float(results(working)["m"]) == pytest.approx(slope, rel=1e-5, abs=0)


@pytest.mark.parametrize("case", CASES)
def test_each_cell_and_total_follows_from_the_printed_cells(case):
    x, y, options = CASES[case]
    working = steps(x, y, **options)
    known = {"c": "0"} | results(working)
    found = list(tables(working))
    assert len(found) >= 2
    for rows, totals, header in found:
        for heading, total in zip(header[-len(totals) :], totals, strict=True):
            assert agrees(sum(Fraction(row[heading]) for row in rows), total), heading
        for row in (row for row in rows if "more" not in row["point"]):
            for heading in set(row) - {"point", "x", "y", "w"}:
                assert agrees(cell(heading, known | row), row[heading]), (heading, row)


def cell(heading, printed):
    formula = {"ŷ": "m × x + c", "e": "y − ŷ"}.get(heading)
    if heading in ("x − x̄", "y − ȳ"):
        formula = heading
    if formula:
        return by_hand(" ".join(f"({printed[w]})" if w in printed else w for w in formula.split()))
    factors = re.findall(r"(?:\((.+?)\)|(\w))(²?)", heading.replace("²", "² "))
    return by_hand(" × ".join(f"({printed[a or b]}){power}" for a, b, power in factors))


def test_the_results_are_the_known_fractions():
    found = results(steps(X, Y))
    expected = {"x̄": "2", "ȳ": "3", "Sxx": "10", "Sxy": "8", "Syy": "10", "mean(xy)": "7.6"}
    expected |= {"mean(x²)": "6", "m": "0.8", "c": "1.4", "RSS": "3.6", "R²": "0.64"}
    assert found == expected


@pytest.mark.parametrize("rows", [True, False])
@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([0.1, 0.2, 0.3], [0.3, 0.6, 0.9]),
        ([0.1, 0.2, -0.3], [0.3, 0.6, -0.9]),
        ([0.1, 0.2, 0.3], [0.7, 0.1, 0.7]),
        ([1, 2, 3], [0.1 + 0.2, 0.3, 0.3]),
        (np.float32([0.1, 0.2, 0.3]), np.float32([0.3, 0.6, 0.9])),
    ],
)
def test_no_rounding_dust_is_shown(x, y, rows):
    assert not re.search(r"\de-\d|0{5}\d|9{5}", str(steps(x, y, rows)))


def test_flat_data_has_no_r_squared():
    assert "R² is undefined" in str(steps(X, [0.7] * 5)[-1])


def test_a_long_table_is_shortened_and_no_rows_means_no_table():
    x, y = scattered(1, 500)
    assert "490 more" in str(steps(x, y))
    assert len(str(steps(x, y)).splitlines()) < 80
    assert not list(tables(steps(x, y, rows=False)))


def test_html_is_well_formed_and_names_stay_text():
    name = "<img src=x onerror=alert(1)> & $a$"
    working = steps(name, "y", data={name: X, "y": Y})
    tree = ElementTree.fromstring(working._repr_html_())
    assert tree.find(".//img") is None
    assert name in "".join(tree.itertext())
    assert len(tree.findall("ol/li")) == len(working)
    assert ["".join(part.itertext()) for part in tree.findall("ol/li")[2].iter("mfrac")] == [
        "SxySxx",
        "810",
    ]
