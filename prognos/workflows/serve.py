"""Starts the service."""

import gc
import logging
import os
import socket
import sys

import uvicorn

from prognos.config.workspace import Workspace
from prognos.errors import InputError
from prognos.service.access import TOKEN_VARIABLE, is_loopback
from prognos.service.app import create_app
from prognos.service.champions import Champions
from prognos.service.prediction_log import PredictionLog
from prognos.tracking.registry import Registry
from prognos.tracking.store import Store
from prognos.workflows.progress import Progress

_log = logging.getLogger(__name__)


def serve(workspace: Workspace, host: str | None, port: int | None, preview: str | None, progress: Progress) -> None:
    settings = workspace.service()
    host, port = host or settings.host, port or settings.port
    token = os.environ.get(TOKEN_VARIABLE, "").strip() or None
    if not token and not is_loopback(host):
        raise InputError(
            f"Other machines could reach {host}, so it needs a token. Set {TOKEN_VARIABLE} to a long random text, "
            "or serve on 127.0.0.1."
        )
    store = Store(workspace)
    _log_to(progress)
    champions = Champions(Registry(store), settings.models, preview)
    log = PredictionLog(store.local("predictions")) if settings.prediction_log else None
    app = create_app(champions, settings, token, log)
    listener = _listen(host, port)
    versions = ", ".join(str(served.version) for served in champions.served.values())
    address = f"[{host}]" if ":" in host else host
    _log.info(f"{'Previewing' if preview else 'Serving'} {versions} at http://{address}:{port}/ (Ctrl-C stops it)")
    _shorten_pauses()
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="warning",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
    )
    with champions.following(settings.refresh_seconds, _log.info):
        uvicorn.Server(config).run([listener])


def _log_to(progress: Progress) -> None:
    """Our lines and uvicorn's, each with its time."""

    class Notes(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            progress.note(self.format(record))

    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%dT%H:%M:%S%z", handlers=[Notes()]
    )
    _log.setLevel(logging.INFO)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _shorten_pauses() -> None:
    """By default a busy thread keeps the interpreter for 5 ms, and a full collection walks every imported library."""
    sys.setswitchinterval(0.0002)
    gc.freeze()
