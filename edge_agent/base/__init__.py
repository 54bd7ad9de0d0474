"""Files, databases, paths, settings and the board: what every layer stands on."""
