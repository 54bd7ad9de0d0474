"""`serve`."""

import argparse

from edge_agent.base.settings import Settings


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", help="the address to listen on; any but loopback needs server.token")
    parser.add_argument("--port", type=int, help="by default server.port, 8765; 0 picks a free one")
    parser.set_defaults(run=serve)


def serve(options: argparse.Namespace) -> None:
    from edge_agent.api import run

    run.serve(Settings.load(), options.host, options.port)
