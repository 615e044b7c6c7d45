"""The calculator, driven in Chromium against the real service."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import prognos
from tests.processes import server
from tests.synthetic import AGE_LIMITS, lay_workspace, patients

pytestmark = pytest.mark.xdist_group("calculator")
TOKEN = "a-token-for-the-calculator-tests"
MARKER = "Marker <img src=x>"
FLAG = {"type": "expect_column_values_to_be_in_set", "kwargs": {"column": "smoker", "value_set": [0, 1]}}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    frame = patients()
    frame["smoker"] = np.random.default_rng(1).integers(0, 2, len(frame))
    frame["marker"] = frame["marker"].astype(object).mask(frame["marker"] > 2, ">2")
    study = {"predictors": ["age", "marker", "ward", "smoker"], "columns": {"marker": {"label": MARKER}}}
    root = lay_workspace(tmp_path_factory.mktemp("calculator"), frame, (AGE_LIMITS, FLAG), include=None, **study)
    assert prognos.run("ward", workspace=root, jobs=1, trials=0).outcomes[0].promoted
    return root


@pytest.fixture(scope="module")
def address(workspace):
    with server(workspace, "prognos", "serve", PROGNOS_TOKEN=TOKEN) as client:
        yield str(client.base_url)


def unlock(page, token):
    page.get_by_label("Access token").fill(token)
    page.keyboard.press("Enter")


@pytest.fixture
def form(page, address):
    page.goto(address)
    unlock(page, TOKEN)
    page.get_by_label("Age").fill("80")
    page.get_by_label("east").check()
    return page


def calculate(page, marker):
    page.get_by_label(MARKER).fill(marker)
    page.keyboard.press("Enter")


def test_it_shows_the_models_risk_until_an_entry_changes(form, workspace):
    patient = pd.DataFrame([{"age": 80, "marker": 1.5, "ward": "east", "smoker": 1}])
    risk = prognos.load("ward.death", workspace=workspace).predict(patient)["risk"].item()
    form.set_viewport_size({"width": 320, "height": 700})
    form.get_by_label("Yes").check()
    calculate(form, "1,5")
    expect(form.locator("#percent")).to_have_text(f"{risk:.1%}")
    expect(form.locator("#headline")).to_be_focused()
    assert form.locator("#people .affected").count() == pytest.approx(100 * risk, abs=0.55)
    expect(form.locator("#raised")).to_contain_text(f"{MARKER}: 1.5")
    assert form.locator("img").count() == 0
    assert form.evaluate("document.documentElement.scrollWidth") == 320
    form.get_by_label("No", exact=True).check()
    expect(form.locator("#result")).to_be_hidden()


def test_only_an_empty_box_is_unknown_and_errors_stand_by_their_field(form):
    calculate(form, "1")
    smoker = form.get_by_role("radiogroup", name="Smoker")
    expect(smoker).to_have_accessible_description("Choose an answer, or Unknown.")
    smoker.get_by_label("Unknown").check()
    for entry in "1,250", "1.2.3", "1 5", "<5", "0x10", "-":
        calculate(form, entry)
        expect(form.get_by_label(MARKER)).to_have_attribute("aria-invalid", "true")
        expect(form.locator("#result")).to_be_hidden()
    calculate(form, "")
    expect(form.locator("#warnings")).to_contain_text(f"{MARKER} is missing")
    form.get_by_label("Age").fill("300")
    form.keyboard.press("Enter")
    expect(form.locator(".field", has=form.get_by_label("Age"))).to_contain_text("at most 120")
    expect(form.locator("#result")).to_be_hidden()


def test_a_form_that_says_nothing_gets_no_risk(form):
    form.get_by_label("Age").fill("")
    for option in form.get_by_label("Unknown").all():
        option.check()
    calculate(form, "")
    expect(form.get_by_role("alert")).to_contain_text("Too little is known")
    expect(form.locator("#result")).to_be_hidden()


def test_a_page_restored_by_the_back_button_starts_afresh(form):
    # Playwright turns off the browser's cache of pages, so its event is sent by hand.
    form.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
    expect(form.get_by_label("Access token")).to_be_visible()
    expect(form.get_by_label("Age")).to_have_count(0)


def test_the_page_names_its_icon_so_that_none_is_asked_for(form):
    expect(form.locator("link[rel=icon]")).to_have_attribute("href", "data:,")


def test_a_bound_of_training_can_be_typed(form, workspace):
    patient = pd.DataFrame([{"age": 80, "marker": 2, "ward": "east", "smoker": 1}])
    risk = prognos.load("ward.death", workspace=workspace).predict(patient)["risk"].item()
    form.get_by_label("Yes").check()
    calculate(form, "> 2")
    expect(form.locator("#percent")).to_have_text(f"{risk:.1%}")


def test_a_rare_category_can_be_typed(form):
    form.get_by_label("Yes").check()
    form.get_by_label("Another…").check()
    form.get_by_label("Another value").fill("west")
    calculate(form, "1")
    expect(form.locator("#warnings")).to_contain_text("rare or absent")


def test_a_late_answer_to_earlier_entries_is_dropped(form):
    held = []
    form.route("**/predict", lambda route: held.append(route))
    form.get_by_label("Yes").check()
    with form.expect_request("**/predict"):
        calculate(form, "1")
    form.get_by_label("Age").fill("50")
    with form.expect_event("requestfinished"):
        held[0].continue_()
    form.wait_for_timeout(200)
    expect(form.locator("#result")).to_be_hidden()


def test_a_preview_is_marked(form, workspace):
    expect(form.locator("#preview")).to_be_hidden()
    with server(workspace, "prognos", "serve", "--preview", "ward.death/1") as client:
        form.goto(str(client.base_url))
        expect(form.locator("#preview")).to_be_in_viewport()


def test_the_token_is_asked_for_and_kept_nowhere(page, address):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(address)
    unlock(page, "wrong")
    expect(page.get_by_role("alert")).to_have_text("That token was not accepted.")
    unlock(page, TOKEN)
    expect(page.get_by_label("Age")).to_be_visible()
    assert all(url.startswith(address) and TOKEN not in url for url in urls)
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0
    page.reload()
    expect(page.get_by_label("Access token")).to_be_visible()
