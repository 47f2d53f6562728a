"""Print the correct digits of each tool against exact fractions: python -m benchmarks.digits"""

import math
import warnings

import duckdb
import numpy as np
import polars as pl
import statsmodels.api as sm
from scipy.stats import linregress
from sklearn.linear_model import LinearRegression

import bestline
from benchmarks.harness import four_statistics
from tests.truth import digits, exact_line, hard_inputs

STATISTICS = ("slope", "intercept", "r_squared", "slope_se")


def by_scipy(x, y):
    line = linregress(x, y)
    return line.slope, line.intercept, line.rvalue**2, line.stderr


def by_numpy(x, y):
    (slope, intercept), covariance = np.polyfit(x, y, 1, cov=True)
    return slope, intercept, np.corrcoef(x, y)[0, 1] ** 2, np.sqrt(covariance[0, 0])


def by_statsmodels(x, y):
    result = sm.OLS(y, sm.add_constant(x, has_constant="add")).fit()
    return result.params[1], result.params[0], result.rsquared, result.bse[1]


def by_scikit_learn(x, y):
    model = LinearRegression().fit(x[:, None], y)
    return model.coef_[0], model.intercept_, model.score(x[:, None], y)


def by_polars(x, y):
    u, v = pl.col("x"), pl.col("y")
    slope = pl.cov(u, v) / u.var()
    query = {"m": slope, "c": v.mean() - slope * u.mean(), "r2": pl.corr(u, v) ** 2}
    return pl.DataFrame({"x": x, "y": y}).select(**query).row(0)


def by_duckdb(x, y):
    points = duckdb.from_arrow(pl.DataFrame({"x": x, "y": y}).to_arrow())
    return points.aggregate("regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x)").fetchall()[0]


TOOLS = {
    "bestline": lambda x, y: four_statistics(bestline.fit(x, y)),
    "SciPy": by_scipy,
    "NumPy": by_numpy,
    "statsmodels": by_statsmodels,
    "scikit-learn": by_scikit_learn,
    "Polars": by_polars,
    "DuckDB": by_duckdb,
}


def fewest_digits(tool, x, y, exact):
    """Score a tool on the worst of the statistics that it gives."""
    try:
        with warnings.catch_warnings(action="ignore"):
            results = tool(x, y)
    except (ValueError, np.linalg.LinAlgError, duckdb.Error):
        return "error"
    found = [math.nan if value is None else float(value) for value in results]
    return str(int(min(digits(v, exact[name]) for v, name in zip(found, STATISTICS, strict=False))))


def table(n):
    yield f"\n### {n:,} points\n\n| Input | {' | '.join(TOOLS)} |\n{'|---' * (len(TOOLS) + 1)}|"
    for name, (x, y) in hard_inputs(n, seed=1).items():
        exact = exact_line(x, y)
        yield f"| {name} | {' | '.join(fewest_digits(t, x, y, exact) for t in TOOLS.values())} |"


if __name__ == "__main__":
    # Printed together at the end, since LAPACK prints complaints of its own along the way.
    print(*table(1_000), *table(300_000), sep="\n")
