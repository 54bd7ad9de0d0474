"""Fetching a catalogue model and building its GGUF file, resumably and atomically."""

import shutil
from collections.abc import Callable
from pathlib import Path

from edge_agent.base.files import publish
from edge_agent.base.locks import locked
from edge_agent.base.paths import Paths
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.catalogue import CatalogueEntry
from edge_agent.llm.convert import convert
from edge_agent.llm.download import Progress, download
from edge_agent.llm.reader.convert import convert_reader
from edge_agent.llm.seal import seal, seal_of, sha256_of

_WEIGHTS = "model.safetensors"


def pull(
    model: CatalogueEntry,
    paths: Paths,
    source: Path | None = None,
    progress: Progress = lambda done, total: None,
) -> Path:
    """Build `model` from the hub, or from `source`, a folder with the repository's files.

    `progress` follows the download of the weights, if there is one, and then the build.
    """
    target = model.built_path(paths)
    if model.file:
        ready = (
            source / model.file
            if source
            else download(model.repository, model.revision, model.file, progress)
        )
        install(target, lambda partial: shutil.copyfile(ready, partial))
    else:
        base, build = base_folder(model, source, progress), convert_reader if model.is_encoder else convert
        install(
            target, lambda partial: build(base, model.adapter_path, partial, model.quantization, progress)
        )
    for outdated in paths.models.glob(f"{model.name}-{model.quantization}-????????.gguf"):
        if outdated != target:
            outdated.unlink(missing_ok=True)
            seal_of(outdated).unlink(missing_ok=True)
    return target


def install(target: Path, write: Callable[[Path], object]) -> None:
    """Have `write` fill a partial file, and give it its real name only when it is whole."""
    partial = target.with_suffix(".partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with locked(target.parent / ".build.lock"):
            try:
                write(partial)
                seal(partial, target)
                publish(partial, target)
            finally:
                partial.unlink(missing_ok=True)
    except OSError as error:
        remedy = "Check the path, free some space or set EDGE_AGENT_MODELS to a writable folder."
        raise EdgeAgentError(f"Cannot build {target}: {error}. {remedy}") from error


def base_folder(model: CatalogueEntry, source: Path | None = None, progress: Progress | None = None) -> Path:
    """A folder with the base model's files, checked against the catalogue."""
    small = ("config.json", "tokenizer.json", *([] if model.is_encoder else ["tokenizer_config.json"]))
    if source is None:
        for name in small:
            download(model.repository, model.revision, name)
    folder = source or download(model.repository, model.revision, _WEIGHTS, progress).parent
    if missing := [name for name in (*small, _WEIGHTS) if not (folder / name).is_file()]:
        raise EdgeAgentError(f"{folder} lacks {', '.join(missing)}. Copy them from {model.repository}.")
    weights = folder / _WEIGHTS
    if model.sha256 and sha256_of(weights) != model.sha256:
        if source is None:
            weights.unlink()
        remedy = "Copy it again." if source else "It has been dropped: run the same command again."
        raise EdgeAgentError(
            f"{weights} is damaged, or is not revision {model.revision[:8]} of {model.repository}. {remedy}"
        )
    return folder
