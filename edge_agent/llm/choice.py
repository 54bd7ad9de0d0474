"""From what the owner names to a model."""

from edge_agent.base import board
from edge_agent.base.paths import expanded, is_model_file
from edge_agent.base.settings import Settings
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.catalogue import entry
from edge_agent.llm.model import Model
from edge_agent.llm.process import LocalModel
from edge_agent.llm.reader.format import is_reader


def open_model(settings: Settings, name: str | None = None) -> Model:
    """A catalogue name, a GGUF file or a URL; by default the one in the settings. Nothing is loaded yet."""
    chosen = name or settings.general.model
    if chosen.startswith(("http://", "https://")):
        from edge_agent.llm.remote import RemoteModel

        return RemoteModel(chosen, settings.general.model_api_key)
    paths, default = settings.paths, entry("default")
    if not is_model_file(chosen):
        model = default if entry(chosen).is_encoder else entry(chosen)
        path, *companions = (part.built_path(paths) for part in model.parts)
        return LocalModel(path, board.threads(), model.name, *companions[:1])
    path = expanded(chosen).absolute() if name else settings.resolve(chosen)
    if name and not path.is_file():
        raise EdgeAgentError(
            f"There is no model file {path}. Check the path, or see `edge-agent model list`."
        )
    if path == default.built_path(paths):
        return open_model(settings, default.name)
    if is_reader(path):
        return LocalModel(default.built_path(paths), board.threads(), reader=path)
    return LocalModel(path, board.threads())
