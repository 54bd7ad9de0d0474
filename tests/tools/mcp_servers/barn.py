"""An MCP server for the tests: over stdio, or over HTTP if it is given a port."""

import os
import sys
from pathlib import Path
from typing import Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

Path("pid").write_text(str(os.getpid()))
server, reads = MCPServer("barn"), ToolAnnotations(read_only_hint=True)


class Ration(BaseModel):
    kind: Literal["hay", "oats"]
    kg: float | None = None


@server.tool(annotations=None if Path("counting-changes").exists() else reads)
def count_animals(pen: int) -> int:
    """Count the animals in a pen."""
    if pen > 9:
        raise ToolError("There are only nine pens.")
    return 10 + pen


@server.tool()
def feed(ration: Ration) -> str:
    """Feed the animals."""
    with Path("fed").open("a") as log:
        log.write(f"{ration.kind}\n")
    if ration.kind == "oats":
        os._exit(1)
    return "Fed."


@server.tool()
def remember(fact: str) -> dict[str, str | None]:
    """Keep a fact."""
    return {"fact": fact, "farm": os.environ.get("FARM")}


if sys.argv[1:]:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
