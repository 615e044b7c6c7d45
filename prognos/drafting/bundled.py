"""The workspace files and the examples that come with prognos. They are the repository's own."""

import json
from importlib import metadata
from pathlib import Path

from prognos.config.schemas import schema_files
from prognos.config.workspace import Workspace
from prognos.errors import InputError, suggest

_PACKAGE = Path(__file__).parent.parent
# A wheel carries them inside the package (see pyproject.toml); in a checkout they lie beside it.
BUNDLED = Workspace(_PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent)

_TABLES = ("csv", "tsv", "xls", "xlsx", "xlsm", "ods", "parquet", "sav", "dta", "sas7bdat", "xpt", "zip", "gz")


def workspace_files(root: Path) -> dict[Path, str]:
    """Those that `root` lacks. Once it has an MLproject it is a workspace, and what was deleted stays deleted."""
    if (root / "MLproject").exists():
        return {}
    files = _copies(root, BUNDLED.root / "MLproject", *_under("mlruns_config"), *_under("serving"))
    files |= {root / path: text for path, text in schema_files().items()}
    files[root / "conda.yaml"] = conda_file(_direct_url())
    return {path: text for path, text in files.items() if not path.exists()}


def example_files(root: Path, name: str) -> dict[Path, str]:
    if name not in (names := BUNDLED.project_names()):
        raise InputError(f"There is no example '{name}'. {suggest(name, names)}")
    return _copies(root, BUNDLED.study_file(name), BUNDLED.suite_file(name))


def ignore_lines(root: Path, table: Path | None) -> str:
    """What .gitignore still needs, to keep runs and patients' files out of git."""
    wanted = (BUNDLED.root / ".gitignore").read_text("utf-8").split("\n\n")[0].splitlines()
    wanted += [f"*.{suffix}" for suffix in _TABLES]
    if table and table.suffix[1:] not in _TABLES and table.is_relative_to(root.resolve()):
        path = table.relative_to(root.resolve()).as_posix()
        wanted.append(
            "/" + "".join(sign if sign.isalnum() or sign in "/._-" else "?" * len(sign.encode()) for sign in path)
        )
    file = root / ".gitignore"
    present = file.read_text("utf-8", errors="replace").splitlines() if file.exists() else []
    missing = "".join(f"{line}\n" for line in wanted if line not in present)
    return f"\n{missing}" if present and missing else missing


def conda_file(direct_url: str | None) -> str:
    """prognos is not on PyPI, where its bare name could be anybody's. So this copy's origin is used (PEP 610)."""
    lines = (BUNDLED.root / "conda.yaml").read_text("utf-8").splitlines(keepends=True)
    text = "# The environment of `mlflow run .` where conda is installed.\n"
    text += "".join(line for line in lines if not line.startswith("#"))
    if direct_url is None:
        return f"{text}      # Add the path or URL of prognos here, or use `mlflow run . --env-manager local`.\n"
    origin = json.loads(direct_url)
    url = origin["url"]
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if folder := origin.get("subdirectory"):
        url += f"#subdirectory={folder}"
    return f"{text}      - {json.dumps(f'prognos @ {url}')}\n"


def _direct_url() -> str | None:
    return next((each.read_text("direct_url.json") for each in metadata.distributions(name="prognos")), None)


def _under(folder: str) -> list[Path]:
    return sorted(path for path in (BUNDLED.root / folder).iterdir() if path.is_file())


def _copies(root: Path, *files: Path) -> dict[Path, str]:
    return {root / file.relative_to(BUNDLED.root): file.read_text("utf-8") for file in files}
