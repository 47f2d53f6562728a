"""The functions that `bestline.distributions` takes from SciPy, which has no wheel for browsers.

Each is one call of stdlib-js, with its arguments put in order.
"""

import numpy as np
import stdlib_js


def _on_arrays(function):
    each = np.vectorize(lambda *numbers: function(*map(float, numbers)), otypes=[float])
    return lambda *arrays: each(*arrays)[()]


ndtr = _on_arrays(lambda z: stdlib_js.normal_cdf(z, 0, 1))
ndtri = _on_arrays(lambda p: stdlib_js.normal_quantile(p, 0, 1))
stdtr = _on_arrays(lambda df, t: stdlib_js.t_cdf(t, df))
stdtrit = _on_arrays(lambda df, p: stdlib_js.t_quantile(p, df))
betainc = _on_arrays(lambda a, b, x: stdlib_js.betainc(x, a, b))
chdtrc = _on_arrays(lambda df, x: stdlib_js.gammainc(x / 2, df / 2, True, True))


def fdtrc(above, below, f):
    """Take the tail itself: one minus the F distribution would lose every small p."""
    return betainc(below / 2, above / 2, np.divide(below, below + above * f))
