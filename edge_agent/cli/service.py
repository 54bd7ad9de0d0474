"""`service install`: a systemd unit for the daemon. It is only written; the owner starts it."""

import argparse
import os
import pwd
import shlex
import sys
from pathlib import Path

from edge_agent.base.files import private_folder, write_atomically
from edge_agent.base.paths import offline
from edge_agent.base.settings import Settings
from edge_agent.errors import EdgeAgentError

UNIT_NAME = "edge-agent.service"
_SYSTEM_FOLDER = Path("/etc/systemd/system")
_HEADER = "# Written by `edge-agent service install`. Put changes in `systemctl edit edge-agent`."
# No network-online.target: a box without a network must not wait for one.
# OOMPolicy: the kernel killing the model's process costs one rung, and must not stop the daemon.
# KillMode: the daemon finishes its questions and then ends the model itself.
# WorkingDirectory: lgpio makes its pipes there, and the default, /, is read-only.
# Devices stay visible, since the owner's tools drive GPIO and I2C, and vcgencmd needs /dev/vcio.
_UNIT = """\
{header}
[Unit]
Description=edge-agent, an offline agent
After=network.target
StartLimitIntervalSec=0

[Service]
Type=exec
User={user}
{environment}
WorkingDirectory=-{working}
ExecStart={command}
Restart=on-failure
RestartSec=3
OOMPolicy=continue
KillMode=mixed
UMask=0077

ProtectSystem=strict
ProtectHome=read-only
ReadWritePaths={writable}
PrivateTmp={private_tmp}
NoNewPrivileges=yes
CapabilityBoundingSet=
LockPersonality=yes
ProtectControlGroups=yes
ProtectHostname=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes
ProtectProc=invisible
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
SystemCallArchitectures=native
SystemCallFilter=@system-service
SystemCallErrorNumber=EPERM

[Install]
WantedBy=multi-user.target
"""


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    action = actions.add_parser("install", help="write the unit, and say how to start it")
    where = action.add_mutually_exclusive_group()
    where.add_argument("--print", action="store_true", help="print the unit and write nothing")
    where.add_argument("--folder", type=Path, help=f"default: {_SYSTEM_FOLDER} for root, else your settings'")
    action.add_argument("--host", help="passed to `serve`")
    action.add_argument("--port", type=_port, help="passed to `serve`")
    action.set_defaults(run=install)


def install(options: argparse.Namespace) -> None:
    from edge_agent.api.run import address_of

    is_root = os.geteuid() == 0
    if is_root and os.environ.get("SUDO_USER", "root") != "root":
        raise EdgeAgentError("Under sudo the daemon would be root's, with root's settings. Leave sudo out.")
    settings = Settings.load()
    address_of(settings, options.host, options.port)  # Or systemd would restart a refusal for ever.
    given = {"--host": options.host, "--port": options.port}
    unit = _unit(settings, [str(word) for pair in given.items() if pair[1] for word in pair])
    if options.print:
        print(unit, end="")
        return
    file = (options.folder or (_SYSTEM_FOLDER if is_root else settings.paths.config)).absolute() / UNIT_NAME
    try:
        if file.exists() and not file.read_bytes().startswith(_HEADER.encode()):
            raise EdgeAgentError(f"{file} is someone's own work. Move it away, or choose another --folder.")
        for folder in _writable(settings):
            private_folder(folder)
    except OSError as error:
        raise EdgeAgentError(f"Cannot use {error.filename}: {error.strerror}. Check its owner.") from error
    write_atomically(file, unit, 0o644)
    commands = ["systemctl daemon-reload", "systemctl enable edge-agent", "systemctl restart edge-agent"]
    if file.parent != _SYSTEM_FOLDER:
        commands.insert(0, f"install -m 644 {shlex.quote(str(file))} {_SYSTEM_FOLDER}/")
    print(f"Wrote {file}. To start it now and at every boot:\n")
    print(*(f"  {'' if is_root else 'sudo '}{command}" for command in commands), sep="\n")


def _port(written: str) -> int:
    if not (written.isdecimal() and 0 < int(written) < 65536):
        raise argparse.ArgumentTypeError("a port is a number from 1 to 65535")
    return int(written)


def _writable(settings: Settings) -> list[Path]:
    paths = settings.paths
    return list(dict.fromkeys((paths.data, paths.cache, paths.models)))


def _unit(settings: Settings, flags: list[str]) -> str:
    needed = (settings.paths.config, *_writable(settings), Path(sys.executable), Path(__file__))
    uses_tmp = any(path.is_relative_to(tmp) for path in needed for tmp in ("/tmp", "/var/tmp"))
    arguments = (word.replace("$", "$$") for word in ("-P", "-m", "edge_agent", "serve", *flags))
    return _UNIT.format(
        header=_HEADER,
        user=_user(),
        environment="\n".join(
            f"Environment={_quoted(f'{k}={v}')}" for k, v in _environment(settings).items()
        ),
        working=str(settings.paths.data).replace("%", "%%"),  # This setting takes no quotes.
        command=" ".join(map(_quoted, (sys.executable, *arguments))),
        writable=" ".join(_quoted(f"-{folder}") for folder in _writable(settings)),
        private_tmp="no" if uses_tmp else "yes",
    )


def _user() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return str(os.geteuid())


def _environment(settings: Settings) -> dict[str, str]:
    """Whatever decides the folders, so that the daemon and the command line find the same home."""
    if os.environ.get("EDGE_AGENT_HOME"):
        home = {"EDGE_AGENT_HOME": str(settings.paths.config)}
    else:
        names = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
        home = {name: value for name in names if (value := os.environ.get(name))}
    home["EDGE_AGENT_MODELS"] = str(settings.paths.models)
    return home | ({"EDGE_AGENT_OFFLINE": "1"} if offline() else {})


def _quoted(word: str) -> str:
    if not word.isprintable():
        raise EdgeAgentError(f"{word!r} has a character that a unit file cannot hold. Rename it.")
    escaped = word.replace("%", "%%").replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"' if any(char in word for char in " \"'\\;") else escaped
