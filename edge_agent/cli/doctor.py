"""`doctor`."""

import argparse
import json
import os
import sys

from edge_agent.cli.tables import counted
from edge_agent.cli.terminal import printable, unfiltered

_MARKS = {"ok": ("ok", 32), "warning": ("warn", 33), "problem": ("FAIL", 31)}


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quick", action="store_true", help="neither checksum nor start the model")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=doctor)


def doctor(options: argparse.Namespace) -> int:
    """Exits 1 for a problem. A warning is something that the agent works without."""
    from edge_agent.cli.checks import examine

    findings = []
    for topic, finding in examine(thorough=not options.quick):
        findings.append({"topic": topic, **vars(finding)})
        if not options.json:
            line = f"{_mark(finding.state)}  {topic:<9}  {printable(finding.text)}"
            print(line, file=unfiltered(sys.stdout), flush=True)
            if finding.remedy:
                print(f"{'':17}{finding.remedy}")
    problems, warnings = (sum(one["state"] == state for one in findings) for state in ("problem", "warning"))
    if options.json:
        print(json.dumps({"ok": not problems, "findings": findings}, ensure_ascii=False))
    elif problems or warnings:
        print(f"\n{counted(problems, 'problem')} and {counted(warnings, 'warning')}.")
    else:
        print("\nAll is well.")
    return 1 if problems else 0


def _mark(state: str) -> str:
    word, colour = _MARKS[state]
    is_coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return f"\x1b[{colour}m{word:<4}\x1b[0m" if is_coloured else f"{word:<4}"
