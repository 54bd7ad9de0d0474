"""Fetching a catalogue model and building its GGUF file, resumably and atomically."""

import fcntl
import shutil
from collections.abc import Callable
from pathlib import Path

from edge_agent.base.files import publish
from edge_agent.base.paths import Paths
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.catalogue import Entry
from edge_agent.llm.convert import convert
from edge_agent.llm.reader.convert import convert_reader
from edge_agent.llm.seal import seal, seal_of, sha256_of

_BASE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def pull(
    model: Entry,
    paths: Paths,
    source: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Path:
    """Build `model` from the hub, or from `source`, a folder with the repository's files."""
    target = model.built_path(paths)
    if model.file:
        ready = source / model.file if source else _download(model, model.file)
        install(target, lambda partial: shutil.copyfile(ready, partial))
    else:
        base, build = base_folder(model, source), convert_reader if model.is_reader else convert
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
        with (target.parent / ".build.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            try:
                write(partial)
                seal(partial, target)
                publish(partial, target)
            finally:
                partial.unlink(missing_ok=True)
    except OSError as error:
        remedy = "Check the path, free some space or set EDGE_AGENT_MODELS to a writable folder."
        raise EdgeAgentError(f"Cannot build {target}: {error}. {remedy}") from error


def base_folder(model: Entry, source: Path | None = None) -> Path:
    """A folder with the base model's files, checked against the catalogue."""
    folder = source or [_download(model, name) for name in _BASE_FILES][-1].parent
    if missing := [name for name in _BASE_FILES if not (folder / name).is_file()]:
        raise EdgeAgentError(f"{folder} lacks {', '.join(missing)}. Copy them from {model.repository}.")
    weights = folder / "model.safetensors"
    if model.sha256 and sha256_of(weights) != model.sha256:
        raise EdgeAgentError(
            f"{weights.resolve()} is damaged, or is not revision {model.revision[:8]} of {model.repository}. "
            "Delete it and fetch it again."
        )
    return folder


def _download(model: Entry, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model.repository, name, revision=model.revision))
    except Exception as error:  # The hub's client raises its own errors and those of its HTTP library.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise EdgeAgentError(
            f"Cannot download {name} of {model.repository}: {cause}\n"
            "Run `edge-agent model pull` again to resume, set HF_ENDPOINT to a mirror, "
            "or copy the repository's files here and pass --from FOLDER."
        ) from error
