"""Carry the page's requests to its handlers, as `bestline.serve.app` does over HTTP."""

import json

from pyodide.ffi import to_js

from bestline.page.handlers import handle


def answer(name, request):
    """Return a status and the reply as JSON, or else the name of a package to download first."""
    try:
        status, reply = handle(name, json.loads(request))
    except ModuleNotFoundError as error:
        return to_js({"lacks": error.name})
    return to_js({"status": int(status), "text": json.dumps(reply, allow_nan=False)})
