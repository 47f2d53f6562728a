"""The page's one HTML document, which holds both views."""

import json
from html import escape
from pathlib import Path
from string import Template

from bestline.page.controls import CONTROLS, Control
from bestline.page.settings import sliders_of
from bestline.teaching.presets import PRESETS

STATIC = Path(__file__).parent / "static"


def _filled(name: str, **parts: str) -> str:
    return Template((STATIC.parent / "pages" / f"{name}.html").read_text("utf-8")).substitute(parts)


def _control(name: str, control: Control) -> str:
    """A control is hidden until an answer offers it."""
    label, start = escape(control.label), f'id="{name}" name="{name}"'
    start += f' title="{escape(control.help)}"' * bool(control.help)
    if control.kind == "switch":
        return f'<label class="control check" hidden><input {start} type="checkbox">{label}</label>'
    options = "".join(
        f'<option value="{escape(value)}">{escape(text)}</option>'
        for value, text in control.choices.items()
    )
    field = f"<select {start}>{options}</select>"
    if control.kind == "text":
        field = f'<input {start} placeholder="{escape(control.example)}" autocapitalize="off">'
    return f'<div class="control" hidden><label for="{name}">{label}</label>{field}</div>'


def document() -> str:
    presets = "".join(
        f'<option value="{name}" data-sliders="{escape(json.dumps(sliders_of(preset)))}">'
        f"{preset.title}</option>"
        for name, preset in PRESETS.items()
    )
    simulator = _filled("simulator", presets=presets)
    places = {control.place: "" for control in CONTROLS.values()}
    for name, control in CONTROLS.items():
        places[control.place] += _control(name, control)
    return _filled("layout", calculator=_filled("calculator", **places), simulator=simulator)
