"""MLflow's client, whose failures outside prognos become messages without credentials."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from requests import RequestException

from prognos.errors import InputError, MachineError, machine_faults


class StoreError(MachineError):
    """The store cannot be reached or written to."""


class Client:
    def __init__(self, uri: str) -> None:
        self._name = redact(uri)
        with self._explained():
            self._client = MlflowClient(uri, uri)

    def __getattr__(self, name: str) -> Any:
        return self._explained()(getattr(self._client, name))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with machine_faults():
                yield
        except MlflowException as error:
            lost = re.search(r"failed with (timeout )?exception", error.message)
            if fault := self._fault(503 if lost else error.get_http_status_code(), error.message):
                raise fault from None
            raise
        except RequestException as error:
            # Artifacts travel outside MLflow's own handling of errors.
            status = 503 if error.response is None else error.response.status_code
            raise self._fault(503 if status >= 500 else status, str(error)) or error from None

    def _fault(self, status: int, message: str) -> Exception | None:
        if status == 401:
            return InputError(
                f"The tracking server {self._name} needs a valid user and password. Set MLFLOW_TRACKING_USERNAME and "
                "MLFLOW_TRACKING_PASSWORD."
            )
        if status == 403:
            return InputError(
                f"The tracking server {self._name} does not permit this. Ask its administrator for the EDIT "
                "permission on the project's experiment and models, and that it allows this host name."
            )
        if status == 503:
            cause = re.search(r"\(sqlite3\.\w+\) (.*)", message)
            state = f"failed: {cause[1]}" if cause else "does not answer"
            return StoreError(f"The tracking store {self._name} {state}. Check that it is up, and has room.")
        return None


def redact(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]\S*@|(?<=password=)[^&\s]+", "", text)
