"""The least-squares straight line: exact, fast, and explained.

>>> import bestline
>>> bestline.fit([1, 2, 3, 4], [52, 58, 61, 69]).slope
5.4
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bestline.api.calibration import Calibration as Calibration
    from bestline.api.calibration import calibrate as calibrate
    from bestline.api.columns import fit_columns as fit_columns
    from bestline.api.comparing import compare_slopes as compare_slopes
    from bestline.api.errors_in_both import deming as deming
    from bestline.api.errors_in_both import york as york
    from bestline.api.fit import fit as fit
    from bestline.api.fitted import Fit as Fit
    from bestline.api.groups import fit_groups as fit_groups
    from bestline.api.line import Line as Line
    from bestline.api.rolling import fit_rolling as fit_rolling
    from bestline.api.summary import Summary as Summary
    from bestline.api.theil_sen import theil_sen as theil_sen
    from bestline.errors import DataError as DataError
    from bestline.reading import read as read
    from bestline.records import Check as Check
    from bestline.records import Estimate as Estimate
    from bestline.records import Interval as Interval
    from bestline.records import Limits as Limits
    from bestline.records import Significance as Significance
    from bestline.teaching.presets import PRESETS as PRESETS
    from bestline.teaching.simulation import sample_slopes as sample_slopes
    from bestline.teaching.simulation import simulate as simulate

__version__ = "0.1.0"

# Each name is imported on first use, so that the command starts quickly and `--help` at once.
_HOMES = {
    "api.calibration": ("Calibration", "calibrate"),
    "api.columns": ("fit_columns",),
    "api.comparing": ("compare_slopes",),
    "api.groups": ("fit_groups",),
    "api.rolling": ("fit_rolling",),
    "api.summary": ("Summary",),
    "api.fit": ("fit",),
    "api.fitted": ("Fit",),
    "api.line": ("Line",),
    "api.errors_in_both": ("deming", "york"),
    "api.theil_sen": ("theil_sen",),
    "teaching.simulation": ("sample_slopes", "simulate"),
    "teaching.presets": ("PRESETS",),
    "errors": ("DataError",),
    "reading": ("read",),
    "records": ("Check", "Estimate", "Interval", "Limits", "Significance"),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOME_OF:
            raise AttributeError(f"module 'bestline' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"bestline.{_HOME_OF[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
