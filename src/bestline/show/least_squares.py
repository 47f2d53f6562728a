"""What there is to say of a least-squares fit: its quality and its conventions."""

import math

from bestline.distributions import chi_squared_tail
from bestline.show.equation import Equation
from bestline.show.numbers import counted, figure, p_value, printable, share
from bestline.sums import formulas
from bestline.sums.model import Model
from bestline.sums.rational import rounded, square_root


def shown_r_squared(equation: Equation, r_squared: float, through_origin: bool) -> float:
    """Return R² without noise: NaN, 1 or 0 where only rounding makes it anything else."""
    if math.isnan(r_squared) or (equation.is_flat and not through_origin):
        return math.nan
    return 1.0 if equation.is_exact else r_squared if equation.slope else 0.0


def _explained(model: Model, equation: Equation) -> float:
    r_squared = rounded(*formulas.r_squared(model.spread))
    return shown_r_squared(equation, r_squared, model.through_origin)


def r_squared_text(model: Model, equation: Equation) -> str:
    """Return "R² = ...", or nothing where it is undefined."""
    value, name = _explained(model, equation), "R² (uncentred)" if model.through_origin else "R²"
    return "" if math.isnan(value) else f"{name} = {share(value)}"


def quality(model: Model, equation: Equation) -> list[str]:
    r_squared = r_squared_text(model, equation)
    if not r_squared:
        lines = [f"R² is undefined: {equation.y_name} does not vary."]
    elif equation.is_exact:
        lines = [f"{r_squared}, an exact fit: every point is on the line."]
    else:
        explained = _explained(model, equation)
        amount = f"{explained:.1%}" if explained < 0.9995 else "over 99.9%"
        subject = equation.y_name + (" about zero" if model.through_origin else "")
        lines = [f"{r_squared}: the line accounts for {amount} of the variation in {subject}."]
    if model.known_sigma:
        lines += chi_squared(0.0 if equation.is_exact else rounded(model.rss), model.df)
    return lines


def chi_squared(value: float, df: int) -> list[str]:
    if df == 0:
        return []
    p = chi_squared_tail(value, df)
    verdict = "is about what the sigmas predict"
    if not 0.01 <= p <= 0.99:
        verdict = f"is {'larger' if p < 0.01 else 'smaller'} than the sigmas predict"
    freedom = f"{counted(df, 'degree')} of freedom"
    return [f"χ² = {figure(value)} on {freedom} (p-value {p_value(p)}): the scatter {verdict}."]


def conventions(
    model: Model, equation: Equation, weighting: str | None, weight_name: str | None
) -> list[str]:
    method = "Least squares" + (" through the origin" if model.through_origin else "")
    name = printable(weight_name or "")
    if weighting == "sigma":
        return [
            f"{method}, with {name} as known standard deviations: errors do not depend on the "
            "residuals, and intervals are normal."
        ]
    if not equation.is_exact:
        sd = figure(square_root(*model.unit_variance))
        method += f", residual SD {sd} on {counted(model.df, 'degree')} of freedom"
    lines = [f"{method}."]
    if weighting:
        lines.append(
            f"Relative weights ({name or weighting}): errors are scaled by the residuals, "
            "with t intervals."
        )
    errors, order = model.errors, row_order(equation)
    if errors.method == "hc3":
        lines.append("HC3 standard errors, which allow for unequal spread.")
    elif errors.method == "hac":
        lines.append(
            f"HAC (Newey-West) standard errors, {counted(errors.lags or 0, 'lag')}, {order}."
        )
    elif errors.method == "ar1":
        rho, df = figure(errors.rho or 0.0, 2), figure(errors.df, 3)
        lines.append(f"AR(1) standard errors, ρ = {rho}, degrees of freedom {df}, {order}.")
    return lines


def row_order(equation: Equation) -> str:
    return "rows in the order given" if equation.axis.kind == "number" else "rows in time order"
