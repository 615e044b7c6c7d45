import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

import prognos
from prognos.cli.main import run_command
from tests.stores import end_state, lay_two_outcomes
from tests.synthetic import lay_workspace

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
# Hypothesis also draws the constants of the modules that are loaded, so earlier tests would change its examples.
providers.is_local_module_file = lambda path: False
for name in "MLFLOW_TRACKING_URI", "MLFLOW_RUN_ID", "PROGNOS_TOKEN":
    os.environ.pop(name, None)
os.environ["no_proxy"] = "127.0.0.1"


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """The command line, in this process: `cli(folder, "check", "ward")`."""

    def call(folder, *arguments):
        monkeypatch.chdir(folder)
        capsys.readouterr()
        return Ran(run_command([str(each) for each in arguments]), *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A synthetic workspace with `ward.death/1` in Production. Tests only read it."""
    root = lay_workspace(tmp_path_factory.mktemp("trained"))
    assert prognos.run("ward", workspace=root, jobs=1).outcomes[0].promoted
    return root


@pytest.fixture(scope="session")
def model(trained):
    return prognos.load("ward.death", workspace=trained)


@pytest.fixture(scope="session")
def public_data():
    if not (folder := os.environ.get("PROGNOS_DATA")):
        pytest.skip("PROGNOS_DATA names no folder of public data")
    return Path(folder).resolve()


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 1500, "height": 950})
        page.set_default_timeout(60_000)
        yield page
        browser.close()


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """How a run of two outcomes ends, in one process and with nothing in its way."""
    root = lay_two_outcomes(tmp_path_factory.mktemp("unbroken"))
    prognos.run(workspace=root, jobs=1)
    state = end_state(root)
    assert state.keys() == {"running", "caches", "ward.death/1", "ward.stay/1"}
    assert not state["running"] and not state["caches"]
    return state
