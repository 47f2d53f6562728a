"""Each check as a plain sentence, with a next step where it is flagged."""

import math
from collections.abc import Callable

from bestline.core.points import Points
from bestline.core.rational import rounded, square_root
from bestline.show.caption import Caption
from bestline.show.least_squares import row_order
from bestline.show.numbers import figure, measured, p_value, printable, span
from bestline.stats.checks import Findings, Stray, Trend
from bestline.stats.distributions import t_interval
from bestline.stats.model import Model
from bestline.stats.records import Check


def checks_of(
    findings: Findings, model: Model, caption: Caption, points: Points, place: Callable[[int], str]
) -> list[Check]:
    if caption.is_exact:  # patterns in dust mean nothing
        lone = findings.stray if findings.stray and findings.stray.without is None else None
        findings = findings._replace(
            curvature=Trend(), spread=Trend(), autocorrelation=Trend(), stray=lone
        )
    x, curve, spread = caption.x_name, findings.curvature, findings.spread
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
            _runs(findings, model, caption),
        ),
        Check(
            "influential_point",
            findings.stray is not None,
            _stray(findings.stray, caption, points, place)
            if findings.stray
            else "No single point pulls the line far.",
        ),
    ]


def _check(name: str, trend: Trend, subject: str, flag: str) -> Check:
    if trend.flagged:
        return Check(name, True, flag)
    if math.isnan(trend.p):
        return Check(
            name, False, f"There are too few points, or too little scatter, to test for {subject}."
        )
    return Check(name, False, f"No sign of {subject} ({_p(trend)}).")


def _p(trend: Trend) -> str:
    return f"p-value {p_value(trend.p)}"


def _runs(findings: Findings, model: Model, caption: Caption) -> str:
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
    return (
        f"Neighbouring residuals are alike (autocorrelation: Durbin-Watson "
        f"{figure(findings.durbin_watson, 2)}, {row_order(caption)}), so classical intervals are "
        f"too narrow. {remedy}"
    )


def _stray(stray: Stray, caption: Caption, points: Points, place: Callable[[int], str]) -> str:
    x, y = caption.x_text(points.x.at(stray.row)), caption.y_text(points.y.at(stray.row))
    where = printable(place(int(points.positions()[stray.row])))
    point = f"The point at {where} ({caption.x_name} {x}, {caption.y_name} {y}) is influential"
    if stray.without is None:
        return (
            f"{point}: it alone sets the slope, which is undefined without it. "
            f"Gather points at other values of {caption.x_name}."
        )
    without = Caption(stray.without.line, stray.without.sums, caption.axis, "", "").slope
    change = rounded(abs(without - caption.slope))
    new, old = measured(without, change), measured(caption.slope, change)
    cause, step = "the others show no clear slope", "Gather points between it and the rest"
    if stray.is_outlier:
        cause, step = "it lies far from the rest", "Check it, or compare a Theil-Sen line"
    return f"{point}: {cause}, and without it the slope is {new}, not {old}. {step}."
