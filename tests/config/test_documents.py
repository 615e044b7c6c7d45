import numpy as np
import pytest

from prognos.config.expression import parse
from prognos.config.section import load_document
from prognos.config.study import Study
from prognos.errors import InputError
from tests.synthetic import lay_workspace


@pytest.mark.parametrize(
    ("file", "line", "nearest", "command"),
    [
        ("projects/ward/study.yaml", "titel: x", "title", "run ward"),
        ("protocols/quick.yaml", "prepair: []", "prepare", "run ward"),
        ("mlruns_config/promotion.yaml", "min_event: 3", "min_events", "run ward"),
        ("mlruns_config/tracking.yaml", "worker: 1", "workers", "run ward"),
        ("serving/service.yaml", "prot: 1", "port", "serve"),
    ],
)
def test_a_misspelt_key_is_named_with_the_nearest_valid_one(cli, tmp_path, file, line, nearest, command):
    path = lay_workspace(tmp_path) / file
    path.parent.mkdir(exist_ok=True)
    with path.open("a") as opened:
        opened.write(f"{line}\n")
    ran = cli(tmp_path, *command.split())
    assert ran.status == 2
    assert f"{file}: unknown key '{line.split(':')[0]}'. Did you mean '{nearest}'?" in ran.err


def test_a_condition_on_a_missing_value_is_unknown_unless_the_rest_settles_it():
    columns = {"a b": np.array([np.nan, np.nan, 70]), "sex": np.array(["F", "M", None], dtype=object)}
    np.testing.assert_array_equal(parse("`a b` >= 65 and sex == 'f'")(columns), [np.nan, 0, np.nan])
    np.testing.assert_array_equal(parse("`a b` >= 65 or sex == 'f'")(columns), [1, np.nan, 1])


@pytest.mark.parametrize("text", ["__import__('os')", "age.real > 1", "[x for x in age]", "age; 1", "lambda: age"])
def test_an_expression_is_never_code(text):
    with pytest.raises(InputError):
        parse(text)


def test_a_date_that_does_not_exist_is_refused_by_file(tmp_path):
    (tmp_path / "study.yaml").write_text("index: {date: 2021-02-30}")
    with pytest.raises(InputError, match=r"study\.yaml has a value that cannot be read: day"):
        load_document(Study, tmp_path / "study.yaml")


def test_a_death_competes_under_its_usual_names_and_is_never_censored_unasked():
    def competitor(name, **stroke):
        outcomes = {"stroke": {"date": "stroke_date", **stroke}, name: {"date": "when"}}
        keys = {"tables": {"patients": {"file": "a.csv"}}, "predictors": "age", "outcomes": outcomes}
        return Study.model_validate(keys | {"follow_up": {"time": "days", "horizon": 30}}).competitor("stroke")

    assert [competitor(name) for name in ("death", "Mortality", "studied")] == ["death", "Mortality", None]
    assert [competitor("cv_death", competing=each) for each in ("cv_death", "none")] == ["cv_death", None]
    with pytest.raises(ValueError, match="Add `competing: cv_death`, or `competing: none`"):
        competitor("cv_death")
    for name in "dth", "Expired", "vitalStatus":
        with pytest.raises(ValueError, match=f"'{name}' looks like a death"):
            competitor(name)
    with pytest.raises(ValueError, match="Add `competing: all_cause_death`"):
        competitor("all_cause_death", date="stroke_death_date")
