"""Registered versions, and which one is in Production."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from mlflow.exceptions import MlflowException

from prognos.errors import InputError, suggest
from prognos.tracking.changes import Action, Change
from prognos.tracking.production import Production, move
from prognos.tracking.runs import Run
from prognos.tracking.store import Store, unless_it_exists

if TYPE_CHECKING:
    from prognos.model.risk_model import RiskModel

_DATA = "model/data/risk_model"
_OURS = "prognos.model"


@dataclass(frozen=True)
class Version:
    name: str
    number: int
    stage: str
    run_id: str
    tags: Mapping[str, str]

    def __str__(self) -> str:
        return f"{self.name}/{self.number}"


class Registry:
    def __init__(self, store: Store) -> None:
        self.store, self._client = store, store.client

    def names(self) -> list[str]:
        found = self._client.search_registered_models(f"tags.`{_OURS}` = 'true'", max_results=1000)
        return sorted(model.name for model in found)

    def versions(self, name: str) -> list[Version]:
        if name not in (names := self.names()):
            raise InputError(f"There is no registered model '{name}'. {suggest(name, names)}")
        found = self._client.search_model_versions(f"name = '{name}'")
        return sorted(map(_version, found), key=lambda version: version.number)

    def champion(self, name: str) -> Version | None:
        number = Production(self.store, name).champion()
        return _version(self._client.get_model_version(name, str(number))) if number else None

    def changes(self, name: str) -> list[Change]:
        return Production(self.store, name).changes()

    def find(self, model: str) -> Version:
        """`NAME/VERSION`, or `NAME` for its Production version."""
        name, _, number = model.partition("/")
        versions = {str(version.number): version for version in self.versions(name)}
        if number and number not in versions:
            raise InputError(f"{name} has no version '{number}'. Its versions: {', '.join(versions)}.")
        if found := versions[number] if number else self.champion(name):
            return found
        latest = max(map(int, versions), default=1)
        raise InputError(f"{name} has no Production version. Name one of its versions, as {name}/{latest}.")

    def load(self, version: Version) -> "RiskModel":
        # Listing the registry needs neither pandas nor ONNX Runtime, so these load on use.
        from prognos.model.risk_model import RiskModel

        with TemporaryDirectory() as folder:
            try:
                path = self._client.download_artifacts(version.run_id, _DATA, folder)
            except (MlflowException, OSError) as error:
                raise InputError(f"Cannot fetch the files of {version}: {error}") from error
            return RiskModel.load(Path(path), f"The model {version}")

    def register(self, name: str, run: Run, model: "RiskModel", tags: Mapping[str, str], description: str) -> Version:
        from prognos.tracking.flavour import save_mlflow_model

        with TemporaryDirectory() as folder:
            save_mlflow_model(model, Path(folder) / "model")
            run.log_folder(Path(folder) / "model", "model")
        if name not in self.names():
            with unless_it_exists():
                self._client.create_registered_model(name, {_OURS: "true"}, f"Risk of {model.question.text}")
        with self.store.lock("registry"):
            created = self._client.create_model_version(
                name, f"{run.artifacts}/model", run.id, dict(tags), description=description, await_creation_for=0
            )
        return self._staged(_version(created))

    def made_by(self, run_id: str) -> Version | None:
        """The version of a run that was stopped, if it got that far."""
        found = self._client.search_model_versions(f"run_id = '{run_id}'")
        return self._staged(min(map(_version, found), key=lambda version: version.number)) if found else None

    def _staged(self, version: Version) -> Version:
        if version.stage != "None":
            return version
        return _version(move(self.store, version.name, version.number, "Staging"))

    def tag(self, version: Version, tags: Mapping[str, str]) -> None:
        for key, value in tags.items():
            self._client.set_model_version_tag(version.name, str(version.number), key, value)

    def crown(self, version: Version, champion: Version | None, action: Action, reason: str) -> bool:
        """False if somebody else has changed Production since `champion` was read."""
        replaced = champion.number if champion else None
        return Production(self.store, version.name).replace(replaced, version.number, action, reason[:1000])


def _version(found: Any) -> Version:
    return Version(found.name, int(found.version), found.current_stage, found.run_id, found.tags)
