"""Where a workspace keeps its files."""

from dataclasses import dataclass, field
from pathlib import Path

from prognos.config.protocol import Protocol
from prognos.config.section import D, load_document
from prognos.config.settings import Policy, Service, Tracking
from prognos.config.study import Study
from prognos.errors import InputError, suggest

BUILT_IN_PROTOCOLS = Path(__file__).parent.parent / "protocols"
DEFAULT_PROJECT = "elderly"
# `mlflow run URL` works in a temporary clone. This variable then names the folder where it was typed.
CALLER = "PROGNOS_CALLER"


@dataclass(frozen=True)
class Project:
    name: str
    study: Study
    study_file: Path
    suite_file: Path

    @property
    def folder(self) -> Path:
        return self.study_file.parent


@dataclass(frozen=True)
class Workspace:
    root: Path = field(default_factory=Path)

    def study_file(self, project: str) -> Path:
        return self.root / "projects" / project / "study.yaml"

    def suite_file(self, project: str) -> Path:
        return self.root / "validation" / f"{project}.json"

    def project_names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("projects/*/study.yaml"))

    def project(self, name: str | None = None) -> Project:
        """Without a name, the default project or else the only one."""
        names = self.project_names()
        if not names:
            raise InputError(
                f"There is no project in {self.root.resolve()}. Start one with: prognos init FILE --outcome COLUMN"
            )
        if name is None and len(names) > 1 and DEFAULT_PROJECT not in names:
            raise InputError(f"Name a project (with mlflow run: -P project=NAME). Choose from: {', '.join(names)}.")
        name = name or (DEFAULT_PROJECT if DEFAULT_PROJECT in names else names[0])
        if name not in names:
            raise InputError(
                f"There is no project '{name}' in {self.root.resolve() / 'projects'}. {suggest(name, names)}"
            )
        return Project(name, load_document(Study, self.study_file(name)), self.study_file(name), self.suite_file(name))

    def protocol_file(self, name: str) -> Path:
        """A path, or a name in the workspace's `protocols` folder, or a built-in name."""
        if name.endswith((".yaml", ".yml")):
            return self.root / name
        files = {path.stem: path for at in (BUILT_IN_PROTOCOLS, self.root / "protocols") for path in at.glob("*.yaml")}
        if name not in files:
            raise InputError(f"There is no protocol '{name}'. {suggest(name, sorted(files))}")
        return files[name]

    def protocol(self, name: str) -> Protocol:
        protocol = load_document(Protocol, self.protocol_file(name))
        if protocol.extends is None:
            return protocol
        built_in = {path.stem: path for path in BUILT_IN_PROTOCOLS.glob("*.yaml")}
        if protocol.extends not in built_in:
            hint = suggest(protocol.extends, sorted(built_in))
            raise InputError(f"{self.protocol_file(name)}: extends: '{protocol.extends}' is not built in. {hint}")
        return protocol.over(load_document(Protocol, built_in[protocol.extends]))

    def tracking(self) -> Tracking:
        return self._optional(Tracking, "mlruns_config/tracking.yaml")

    def policy(self) -> Policy:
        return self._optional(Policy, "mlruns_config/promotion.yaml")

    def service(self) -> Service:
        return self._optional(Service, "serving/service.yaml")

    def _optional(self, kind: type[D], file: str) -> D:
        return load_document(kind, self.root / file) if (self.root / file).exists() else kind()
