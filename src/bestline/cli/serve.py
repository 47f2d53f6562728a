"""`bestline serve`."""

import click

from bestline.cli.flags import Command

_HOST = "127.0.0.1"


@click.command(cls=Command, short_help="Open the calculator and the simulator in a browser.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8765,
    show_default=True,
    metavar="N",
    help="The port, or 0 for any free one.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def serve(port: int, no_browser: bool) -> None:
    """Serve a calculator with worked steps, and a simulator of least squares.

    The page works offline, and only this computer can reach it. Ctrl-C stops it.
    """
    import os
    import socket
    import threading
    import webbrowser

    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise click.ClickException(
            f"cannot listen on port {port} ({os.strerror(error.errno or 0).lower()}); "
            "choose another with --port, or any free one with --port 0"
        ) from None
    # Otherwise a reply's body waits some 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{_HOST}:{listener.getsockname()[1]}/"
    click.echo(address)
    click.echo("Open that address in a browser. Press Ctrl-C to stop.", err=True)

    from bestline.serve import server

    server.warm_up()
    if not no_browser:  # a text browser would block until it is closed
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.run(listener)
