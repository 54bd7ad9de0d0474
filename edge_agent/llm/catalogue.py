"""The models known by name, and where their built files belong."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from edge_agent.base.files import read_toml
from edge_agent.base.paths import SHIPPED_MODELS, Paths
from edge_agent.base.settings import unknown
from edge_agent.errors import EdgeAgentError


@dataclass(frozen=True)
class CatalogueEntry:
    name: str
    about: str
    repository: str
    revision: str = "main"
    file: str | None = None
    """A ready GGUF file in the repository. Without one, its safetensors are converted."""
    sha256: str | None = None
    """Of the safetensors: an adapter fits one set of weights, and nothing else would notice."""
    adapter: str | None = None
    quantization: str = "Q8_0"
    tested: bool = True
    companions: Sequence[str] = ()
    """Entries that are built with this one. The first reads requests for it."""
    is_encoder: bool = False

    @property
    def parts(self) -> "tuple[CatalogueEntry, ...]":
        """All that must be built."""
        return (self, *map(entry, self.companions))

    @property
    def adapter_path(self) -> Path | None:
        return SHIPPED_MODELS / self.adapter if self.adapter else None

    def built_path(self, paths: Paths) -> Path:
        """Named after what went into it, so that an upgrade never runs a stale build."""
        recipe = hashlib.sha256(f"{self.repository}@{self.revision}".encode())
        if self.adapter_path and self.adapter_path.exists():
            with self.adapter_path.open("rb") as adapter:
                adapter.seek(self.adapter_path.stat().st_size // 2)
                recipe.update(adapter.read(4096))
        return paths.models / f"{self.name}-{self.quantization}-{recipe.hexdigest()[:8]}.gguf"


@cache
def catalogue() -> dict[str, CatalogueEntry]:
    models = read_toml(SHIPPED_MODELS / "catalogue.toml")["models"]
    return {name: CatalogueEntry(name, **fields) for name, fields in models.items()}


def entry(name: str) -> CatalogueEntry:
    if name not in catalogue():
        raise EdgeAgentError(f"In the catalogue {unknown('model', name, catalogue())}")
    return catalogue()[name]
