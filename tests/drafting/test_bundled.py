import json
import tomllib

import pytest
from ruamel.yaml import YAML

from prognos.cli.mlproject import to_arguments
from prognos.config.workspace import Workspace
from prognos.drafting.bundled import BUNDLED, conda_file
from prognos.errors import InputError
from tests.processes import ROOT


@pytest.mark.parametrize("name", BUNDLED.project_names())
def test_an_example_is_the_repositorys_own_and_reaches_the_wheel(cli, tmp_path, name):
    written = cli(tmp_path, "init", "--example", name, "--json").json["written"]
    assert Workspace(tmp_path).project().study == Workspace(ROOT).project(name).study
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert {path.split("/")[0] for path in written} == {*wheel["force-include"], "schemas"}


def test_an_unknown_example_names_the_nearest(cli, tmp_path):
    assert "Did you mean 'elderly'?" in cli(tmp_path, "init", "--example", "eldrly").err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        ({"url": "file:///src/my%20copy", "dir_info": {}}, ["prognos @ file:///src/my%20copy"]),
        (
            {"url": "https://example.org/p.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            ["prognos @ git+https://example.org/p.git@abc"],
        ),
        (None, []),
    ],
)
def test_conda_installs_prognos_from_where_it_came_and_never_by_name(origin, expected):
    pip = YAML(typ="safe").load(conda_file(origin and json.dumps(origin)))["dependencies"][-1]["pip"]
    assert [each for each in pip if "prognos" in each] == expected


def test_among_several_projects_one_must_be_named(tmp_path):
    for name in "ab":
        (tmp_path / "projects" / name).mkdir(parents=True)
        (tmp_path / "projects" / name / "study.yaml").touch()
    assert to_arguments(["run", "", "--outcome", ""]) == ["run"]
    with pytest.raises(InputError, match="Choose from: a, b"):
        Workspace(tmp_path).project()


def test_init_alone_lays_a_workspace_with_no_project(cli, tmp_path):
    assert "projects/NAME/study.yaml" in cli(tmp_path, "init").out
    assert (tmp_path / "MLproject").exists() and not Workspace(tmp_path).project_names()
    assert "already" in cli(tmp_path, "init").out
