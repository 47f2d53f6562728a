"""The page's one HTML document, which holds both views."""

import json
from html import escape
from pathlib import Path
from string import Template

from bestline.page.settings import sliders_of
from bestline.teaching.presets import PRESETS

STATIC = Path(__file__).parent / "static"


def _filled(name: str, **parts: str) -> str:
    return Template((STATIC.parent / "pages" / f"{name}.html").read_text("utf-8")).substitute(parts)


def document() -> str:
    presets = "".join(
        f'<option value="{name}" data-sliders="{escape(json.dumps(sliders_of(preset)))}">'
        f"{preset.title}</option>"
        for name, preset in PRESETS.items()
    )
    simulator = _filled("simulator", presets=presets)
    return _filled("layout", calculator=_filled("calculator"), simulator=simulator)
