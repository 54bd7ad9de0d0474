"""Where settings, data, caches and models live."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parents[1]
CHECKOUT = PACKAGE.parent if (PACKAGE.parent / "models" / "catalogue.toml").exists() else None
SHIPPED_MODELS = CHECKOUT / "models" if CHECKOUT else PACKAGE / "models"
"""The catalogue and the adapter. A wheel carries them inside the package."""


@dataclass(frozen=True)
class Paths:
    config: Path
    """Settings, and the owner's rules, FAQ and skills."""
    data: Path
    """Forecasts, memory, the level and traces: kept."""
    cache: Path
    """Safe to delete."""
    models: Path
    """Built models and the place index, shared between homes."""

    @classmethod
    def from_environment(cls, home: Path | None = None) -> "Paths":
        models = _named("EDGE_AGENT_MODELS") or (CHECKOUT or _platform_folder("data")) / "models"
        if home := home or _named("EDGE_AGENT_HOME"):
            return cls(home, home / "data", home / "cache", models)
        cache = CHECKOUT / "cache" if CHECKOUT else _platform_folder("cache")
        return cls(_platform_folder("config"), _platform_folder("data"), cache, models)


def offline() -> bool:
    """Whether the owner has forbidden contact with weather services."""
    return os.environ.get("EDGE_AGENT_OFFLINE", "").strip().lower() not in ("", "0", "false", "no")


def how_to_install(extra: str) -> str:
    """The command that adds an extra to this very installation. The project is not on PyPI."""
    source = f"-e '{CHECKOUT}[{extra}]'" if CHECKOUT else f"'edge-agent[{extra}]'"
    return f"Run `{sys.executable} -m pip install {source}`."


def expanded(path: str | Path) -> Path:
    """`~/garden` is in the user's folder. `~garden` stays as typed, where pathlib would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_model_file(model: str) -> bool:
    """Whether a `model` setting names a file, and not a catalogue entry or a URL."""
    return "://" not in model and ("/" in model or model.lower().endswith(".gguf"))


def _named(variable: str) -> Path | None:
    return expanded(value).absolute() if (value := os.environ.get(variable)) else None


def _platform_folder(kind: str) -> Path:
    return Path(getattr(platformdirs, f"user_{kind}_dir")("edge-agent"))
