import numba
import numpy as np

from bestline.sums.kernels.memory import load, store


def test_a_step_does_not_depend_on_what_was_compiled_before():
    def strided(a, b):
        store(b, 0, 3, load(a, 0, 3))

    def packed(a, b):
        store(b, 0, 1, load(a, 0, 1))

    a = np.arange(24.0)
    for function, copied in [(strided, a % 3 == 0), (packed, a < 8)] * 2:
        numba.njit(function)(a, b := np.zeros(24))
        assert b.tolist() == (a * copied).tolist()
