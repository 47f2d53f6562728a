"""`compare_slopes`: do these lines differ?"""

from bestline.api.fitted import Fit
from bestline.errors import DataError
from bestline.lines.comparing import one_slope_test
from bestline.records import Significance


def compare_slopes(*fits: Fit) -> Significance:
    """Test that the lines share one slope, while each keeps its own intercept.

    >>> from bestline import fit
    >>> slow, fast = fit([1, 2, 3, 4], [1, 3, 2, 4]), fit([1, 2, 3, 4], [2, 6, 8, 13])
    >>> round(compare_slopes(slow, fast).p, 3)
    0.009

    It is the F test of an analysis of covariance, which takes the scatter about every line to be
    the same, and the fits to be of separate data.
    """
    if len(fits) < 2 or not all(isinstance(fit, Fit) for fit in fits):
        raise DataError("give two or more least-squares fits, as in compare_slopes(first, second)")
    if any(fit.standard_errors != "classical" for fit in fits):
        raise DataError("the F test of slopes needs classical standard errors; fit again with them")
    for name in ("per", "weighting"):
        if len(found := {repr(getattr(fit, name)) for fit in fits}) > 1:
            raise DataError(
                f"the fits differ in {name} ({' and '.join(sorted(found))}), so their slopes or "
                "scatters are not on one scale; fit them all alike"
            )
    return one_slope_test([fit._model for fit in fits])
