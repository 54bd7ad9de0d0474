"""`model pull`, `model path` and `model list`."""

import argparse
from pathlib import Path

from edge_agent.base.paths import Paths
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.catalogue import CatalogueEntry, catalogue, entry
from edge_agent.llm.seal import is_intact, seal_of


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    pulling = actions.add_parser("pull", help="download a model and build its GGUF file")
    pulling.add_argument(
        "--from", dest="source", type=Path, metavar="FOLDER", help="use these files, not the hub's"
    )
    pulling.set_defaults(run=pull)
    locating = actions.add_parser("path", help="print a built model's file")
    locating.set_defaults(run=path)
    for action in (pulling, locating):
        action.add_argument("name", nargs="?", default="default", help="a name from `model list`")
    actions.add_parser("list", help="show the catalogue").set_defaults(run=list_models)


def pull(options: argparse.Namespace) -> None:
    model, *companions = entry(options.name).parts
    _build(model, options.source)
    source = options.source and options.source / "reader"
    if companions and source and not source.is_dir():
        print(
            f"{model.name} understands far more with its reader: copy {companions[0].repository} to {source}."
        )
        return
    for companion in companions:
        _build(companion, source)


def _build(model: CatalogueEntry, source: Path | None) -> None:
    paths = Paths.from_environment()
    built = model.built_path(paths)
    if not (built.exists() and seal_of(built).exists() and is_intact(built, thorough=True)):
        try:
            from edge_agent.llm.pull import pull as build
        except ImportError as error:
            raise EdgeAgentError(
                f"{error.name} is missing. Run `make run`, or install the `model` extra."
            ) from error
        from edge_agent.cli.progress import progress_bar

        with progress_bar(f"Fetching and building {model.name}") as advance:
            build(model, paths, source, advance)
    print(f"{model.name} is ready: {built} ({built.stat().st_size / 1e6:.0f} MB)")


def path(options: argparse.Namespace) -> None:
    built = entry(options.name).built_path(Paths.from_environment())
    if not built.exists():
        raise EdgeAgentError(f"{options.name} is not built yet. Run `edge-agent model pull {options.name}`.")
    print(built)


def list_models(options: argparse.Namespace) -> None:
    paths = Paths.from_environment()
    for model in catalogue().values():
        state = "built" if all(part.built_path(paths).exists() for part in model.parts) else "not built"
        print(f"{model.name:<14} {state:<10} {model.about}{'' if model.tested else ' (untested)'}")
