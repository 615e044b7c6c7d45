import pandas as pd

from prognos.report.exhibit import Chapter, Exhibit
from prognos.report.page import write_page

LINES = "cell => { const text = new Range(); text.selectNodeContents(cell); return text.getClientRects().length }"


def test_words_wrap_and_an_estimate_stays_with_its_interval(page, tmp_path):
    cells = {"Words": ["not estimable: no events " * 20], "AUROC": ["0.796 (0.772 to 0.819)"]}
    chapter = Chapter("Subgroups", exhibits=(Exhibit("table", "A table", table=pd.DataFrame(cells)),))
    page.goto(write_page(tmp_path, "Title", "", [chapter], 5).as_uri())
    words, estimate = (cell.evaluate(LINES) for cell in page.locator("td").all())
    assert words > 1 and estimate == 1
