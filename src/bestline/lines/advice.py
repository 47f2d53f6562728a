"""Each check as a plain sentence, with a next step where it is flagged."""

import math

from bestline.distributions import t_interval
from bestline.lines.checks import Findings, InfluentialPoint, Pattern
from bestline.records import Check
from bestline.rows.prepare import Rows
from bestline.show.equation import Equation
from bestline.show.least_squares import row_order
from bestline.show.numbers import figure, measured, p_value, span
from bestline.show.terminal import printable
from bestline.sums.model import Model
from bestline.sums.rational import rounded, square_root


def checks_of(findings: Findings, model: Model, equation: Equation, rows: Rows) -> list[Check]:
    if equation.is_exact:  # patterns in noise mean nothing
        lone = (
            findings.influential
            if findings.influential and findings.influential.without is None
            else None
        )
        findings = findings._replace(
            curvature=Pattern(), spread=Pattern(), autocorrelation=Pattern(), influential=lone
        )
    x, curve, spread = equation.x_name, findings.curvature, findings.spread
    bend = (
        f"The points curve {'upwards' if curve.rising else 'downwards'} ({_p(curve)}), so a line "
        f"misleads. Look at the residuals; try a log, or a narrower range of {x}."
    )
    if model.through_origin:
        bend = (
            f"The points curve, or miss the origin ({_p(curve)}), so a line through it misleads. "
            "Fit again with a free intercept."
        )
    remedy = "Intervals may be off: use weights that match it, or hc3 standard errors."
    if model.known_sigma:
        remedy = "That is after allowing for the sigmas, so check them."
    elif model.errors.method in ("hc3", "hac"):
        remedy = "The standard errors chosen allow for that."
    return [
        _check("curvature", curve, "curvature", bend),
        _check(
            "unequal_spread",
            spread,
            "unequal spread",
            f"The spread about the line {'grows' if spread.rising else 'shrinks'} with {x} "
            f"({_p(spread)}). {remedy}",
        ),
        _check(
            "autocorrelation",
            findings.autocorrelation,
            "autocorrelation",
            _runs(findings, model, equation),
        ),
        Check(
            "influential_point",
            findings.influential is not None,
            _influential(findings.influential, equation, rows)
            if findings.influential
            else "No single point pulls the line far.",
        ),
    ]


def _check(name: str, pattern: Pattern, subject: str, flag: str) -> Check:
    if pattern.flagged:
        return Check(name, True, flag)
    if math.isnan(pattern.p):
        return Check(
            name, False, f"There are too few points, or too little scatter, to test for {subject}."
        )
    return Check(name, False, f"No sign of {subject} ({_p(pattern)}).")


def _p(pattern: Pattern) -> str:
    return f"p-value {p_value(pattern.p)}"


def _runs(findings: Findings, model: Model, equation: Equation) -> str:
    if not findings.autocorrelation.flagged:
        return ""
    ar1 = findings.with_ar1
    se = square_root(*ar1.slope_variance)
    interval = span(*t_interval(rounded(ar1.line.slope), se, ar1.errors.df, 0.95))
    advice = "Use ar1 standard errors" + (", with weights for the sigmas" * model.known_sigma)
    if model.errors.method == "ar1":
        advice = "The ar1 standard errors chosen allow for that"
    remedy = f"{advice}: the slope's 95% interval is then {interval}."
    if math.isnan(se):
        remedy = "They are too strongly linked for an ar1 interval: gather a longer series."
    order = row_order(equation, ar1.errors.in_x_order)
    return (
        f"Neighbouring residuals are alike (autocorrelation: Durbin-Watson "
        f"{figure(findings.durbin_watson, 2)}, {order}), so classical intervals are too narrow. "
        f"{remedy}"
    )


def _influential(influential: InfluentialPoint, equation: Equation, rows: Rows) -> str:
    x, y = (
        equation.x_text(rows.points.x.at(influential.row)),
        equation.y_text(rows.points.y.at(influential.row)),
    )
    where = printable(str(rows.place(influential.row)))
    values = f"{equation.x_name} {x}, {equation.y_name} {y}"
    point = f"The point at {where} ({values}) is influential"
    if influential.without is None:
        return (
            f"{point}: it alone sets the slope, which is undefined without it. "
            f"Gather points at other values of {equation.x_name}."
        )
    without = Equation(
        influential.without.line, influential.without.sums, equation.axis, "", ""
    ).slope
    change = rounded(abs(without - equation.slope))
    new, old = measured(without, change), measured(equation.slope, change)
    cause, step = "the others show no clear slope", "Gather points between it and the rest"
    if influential.is_outlier:
        cause, step = "it lies far from the rest", "Check it, or compare a Theil-Sen line"
    return f"{point}: {cause}, and without it the slope is {new}, not {old}. {step}."
