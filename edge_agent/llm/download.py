"""Fetching one file of a hub repository into the hub's cache, going on from wherever the last try stopped.

The hub's own client starts afresh in each process, and its Xet transport buffers more than a board has.
"""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import httpx
from huggingface_hub import constants, get_token, hf_hub_url, try_to_load_from_cache

from edge_agent import __version__
from edge_agent.base.files import publish, read_if_there
from edge_agent.base.locks import locked_folder
from edge_agent.errors import EdgeAgentError

Progress = Callable[[int, int], None]
"""Called with the amount done and the total."""

_SILENCE_S = 30
_FRUITLESS_TRIES = 3
_SYNC_BYTES = 16 << 20
"""Unwritten pages count against the memory limit, and a power cut loses them."""


class _Unusable(Exception):
    """Asking again at once would not help."""


def download(repository: str, revision: str, name: str, progress: Progress | None = None) -> Path:
    if isinstance(cached := try_to_load_from_cache(repository, name, revision=revision), str):
        return Path(cached)
    folder = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
    target = folder / "snapshots" / revision / name
    partial = folder / "blobs" / f"{revision}-{target.name}.incomplete"
    try:
        if constants.HF_HUB_OFFLINE:
            raise _Unusable("HF_HUB_OFFLINE is set")
        for path in (target, partial):
            path.parent.mkdir(parents=True, exist_ok=True)
        with locked_folder(folder):
            if not target.is_file():  # Or another process has just fetched it.
                _fill(partial, hf_hub_url(repository, name, revision=revision), progress)
                publish(partial, target)
                _tag_of(partial).unlink(missing_ok=True)
    except (_Unusable, httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        raise EdgeAgentError(
            f"Cannot download {name} of {repository}: {str(error).rstrip('.') or type(error).__name__}.\n"
            "Run the same command again to resume, or set HF_ENDPOINT to a mirror. "
            "`edge-agent model pull --from FOLDER` needs no network."
        ) from error
    return target


def _fill(partial: Path, url: str, progress: Progress | None) -> None:
    headers = {"User-Agent": f"edge-agent/{__version__}", "Accept-Encoding": "identity"}
    if token := get_token():
        headers["Authorization"] = f"Bearer {token}"
    timeout_s = max(_SILENCE_S, constants.HF_HUB_DOWNLOAD_TIMEOUT)
    partial.touch()
    furthest, fruitless, fault = partial.stat().st_size, 0, "the server does not send the rest"
    with httpx.Client(headers=headers, timeout=timeout_s, follow_redirects=True) as client:
        while fruitless < _FRUITLESS_TRIES:
            try:
                if _append(client, url, partial, progress):
                    return
            except httpx.TransportError as error:
                fault = str(error) or type(error).__name__
            size = partial.stat().st_size
            furthest, fruitless = (size, 0) if size > furthest else (furthest, fruitless + 1)
    raise _Unusable(fault)


def _append(client: httpx.Client, url: str, partial: Path, progress: Progress | None) -> bool:
    """One request for the rest. Returns whether the file is now whole."""
    # A byte early, so that there is something to ask for even if the last try stopped at the very end.
    start = max(partial.stat().st_size - 1, 0)
    with client.stream("GET", url, headers={"Range": f"bytes={start}-"} if start else {}) as response:
        if start and _is_another_file(response, partial):
            os.truncate(partial, 0)
            return False
        start, total = _extent(response, start)
        os.truncate(partial, start)
        _tag_of(partial).write_text(response.headers.get("etag", ""))
        _check_room(partial.parent, total - start)
        with partial.open("ab") as file:
            synced = start
            for chunk in response.iter_bytes():
                file.write(chunk)
                if file.tell() - synced >= _SYNC_BYTES:
                    os.fdatasync(file)
                    synced = file.tell()
                if progress and total:
                    progress(file.tell(), total)
            return file.tell() >= total


def _is_another_file(response: httpx.Response, partial: Path) -> bool:
    has_changed = response.headers.get("etag", "") != read_if_there(_tag_of(partial))
    return response.status_code == 416 or (response.status_code == 206 and has_changed)


def _extent(response: httpx.Response, asked: int) -> tuple[int, int]:
    """Where in the file the body starts, and the file's size, or 0 if that is not stated."""
    if response.status_code not in (200, 206):
        raise _Unusable(f"the server answered with HTTP {response.status_code}")
    if response.headers.get("content-type", "").startswith("text/html"):
        raise _Unusable("the server sent a web page, perhaps a network's sign-in")
    if response.status_code == 200:
        return 0, int(response.headers.get("content-length", 0))
    if not (stated := re.fullmatch(rf"bytes {asked}-\d+/(\d+)", response.headers.get("content-range", ""))):
        raise _Unusable("the server sent another part than the one asked for")
    return asked, int(stated[1])


def _check_room(folder: Path, needed: int) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise _Unusable(
            f"it needs {needed // 10**6:,} MB more in {folder}, where {free // 10**6:,} MB are free. "
            "Free some space, or set HF_HOME to a folder on another disk"
        )


def _tag_of(partial: Path) -> Path:
    """Holds the ETag of the file that `partial` is the start of."""
    return partial.with_suffix(".etag")
