"""Build the place index if it is missing, outdated or damaged, and print where it is."""

import sys

from edge_agent.base.paths import Paths
from edge_agent.errors import EdgeAgentError
from edge_agent.weather.places import build_index

if __name__ == "__main__":
    try:
        print(build_index(Paths.from_environment(), lambda message: print(message, file=sys.stderr)))
    except EdgeAgentError as error:
        sys.exit(str(error))
