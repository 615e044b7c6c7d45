"""The manual against the product."""

import inspect
import json
import re
import shlex
from dataclasses import fields

import jsonschema
import pandas as pd
import pytest
import typer
from ruamel.yaml import YAML

import prognos
from prognos.cli.commands import app
from prognos.config.schemas import DOCUMENTS, schema_files
from prognos.workflows.results import OutcomeResult
from tests.processes import NO_CONDA, ROOT, command, server
from tests.synthetic import patients

PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
REFERENCE, COMMANDS = PAGES[ROOT / "docs/commands.md"], typer.main.get_command(app).commands
WHERE = {
    "study": ["study", "files", "histories", "report", "external-validation"],
    "protocol": ["protocols", "methods"],
    "tracking": ["scaling"],
    "promotion": ["promotion"],
    "service": ["serving"],
}
FILES = {
    "study": "projects/*/study.yaml",
    "protocol": "prognos/protocols/*.yaml",
    "tracking": "mlruns_config/tracking.yaml",
    "promotion": "mlruns_config/promotion.yaml",
    "service": "serving/service.yaml",
}


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def row_of(name, section):
    """What the second cell of its row quotes."""
    text = REFERENCE.partition(f"## {section}\n")[2]
    return re.findall(r"`(.+?)`", re.search(rf"^\| `{name}\b[^|]*\|([^|]*)\|", text, re.MULTILINE)[1])


def test_the_tutorial_leads_from_a_spreadsheet_to_the_calculator(tmp_path, page, monkeypatch):
    frame = patients()
    frame.to_excel(tmp_path / "ward.xlsx", index=False)
    *lines, last = "".join(blocks(PAGES[ROOT / "docs/tutorial.md"], "sh")).splitlines()
    for line in lines:
        ran = command(tmp_path, *shlex.split(line), **NO_CONDA)
        assert ran.returncode == 0, ran.stderr
        study = tmp_path / "projects/ward/study.yaml"
        study.write_text(study.read_text().replace("# known_at_index: true", "known_at_index: true"))
    assert pd.read_csv(tmp_path / "risks.csv")["risk"].between(0, 1).all()
    with server(tmp_path, *shlex.split(last)) as client:
        page.goto(str(client.base_url))
        page.get_by_label("marker").wait_for()

    monkeypatch.chdir(tmp_path)
    exec(blocks(REFERENCE, "python")[0], names := {"patients": frame})
    assert abs(names["risks"].mean() - names["answers"]["risk"].mean()) < 0.01


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_and_its_options_in_the_reference(name, cli, tmp_path):
    found = COMMANDS[name]
    assert f"Example: prognos {name}" in cli(tmp_path, name, "--help").out
    found.make_context(name, shlex.split(found.epilog)[3:])
    options = [word for each in found.params for word in (*each.opts, *each.secondary_opts) if word.startswith("--")]
    assert sorted(row_of(name, "Commands")) == sorted(options)


@pytest.mark.parametrize("name", prognos.__all__)
def test_the_python_reference_names_each_argument(name):
    assert row_of(name, "Python") == list(inspect.signature(getattr(prognos, name)).parameters)
    assert all(f"`{each.name}`" in REFERENCE for each in fields(OutcomeResult))


@pytest.mark.parametrize("name", DOCUMENTS)
def test_each_key_of_a_file_is_in_the_manual(name):
    schema = DOCUMENTS[name].model_json_schema()
    keys = {key for section in (schema, *schema.get("$defs", {}).values()) for key in section.get("properties", ())}
    text = " ".join(PAGES[ROOT / f"docs/{page}.md"] for page in WHERE[name])
    quoted = set(re.findall(r"\w+", " ".join(re.findall(r"`+([^`]+)`+", text))))
    assert keys - quoted - {"format"} == set()


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_schema_is_current_and_takes_our_own_files_but_no_misspelt_key(name):
    text = schema_files()[f"schemas/{name}.json"]
    assert (ROOT / f"schemas/{name}.json").read_text("utf-8") == text, "run: prognos schemas"
    validator = jsonschema.Draft202012Validator(json.loads(text))
    files = list(ROOT.glob(FILES[name]))
    assert files
    for file in files:
        document = json.loads(json.dumps(YAML(typ="safe", pure=True).load(file), default=str))
        validator.validate(document)
        assert not validator.is_valid(document | {"titel": "x"})


def test_each_link_leads_to_a_page_and_a_heading():
    for path, text in PAGES.items():
        for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            file = (path.parent / target).resolve() if target else path
            assert file.exists(), f"{path.name}: {target}"
            titles = re.findall(r"^#+ (.*)", PAGES.get(file, ""), re.MULTILINE)
            assert not heading or heading in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in titles
            ], f"{path.name}: {heading}"
    assert all(f"(docs/{path.name})" in PAGES[ROOT / "README.md"] for path in PAGES if path.parent.name == "docs")
