"""Steering the background on the Sites page, and the next quarter on New rows."""

from datetime import date

from rfviz.fields.water import stages
from rfviz.table.matching import NewRows
from tests.fields.water.networks import BORON, PLUME, network, unmarked, wells
from tests.pages.dashboard import Dashboard
from tests.support import analyse, source

WELLS = network(wells("U", 4) | wells("C", 8) | wells("D", 6, PLUME), spread=0)


def opened(frame, title="Sites", **view):
    analysis = analyse(frame, n_clusters=2)
    analysis.get(stages.forest)
    return Dashboard(analysis).open(title, **view)


def test_the_questions_are_answered_with_a_click_each():
    frame = unmarked(WELLS)
    frame.loc[0, "Well"] = "U 1"
    page = opened(frame)
    assert (
        "Provisionally, 6 of the 19" in page.text and "“U 1” and “U1” the same well?" in page.text
    )
    page.click("Yes, join them").click("The proposed ones are right")
    assert "# 6 of the 18 wells are affected" in page.text and "same well?" not in page.text
    assert "120 samples of 12 wells" in page.text
    assert "130 samples of 13 wells" in page.click("Name it as background").text


def test_wells_that_look_like_background_join_it_and_dates_narrow_it():
    page = opened(WELLS, sites_view="Clusters and trends")
    assert "40 samples of 4 wells" in page.text and "could join it" in page.text
    (joining,) = [b.label for b in page.app.button if b.label.startswith("Add these")]
    n_wells = 4 + int(joining.split()[2])
    assert f"{10 * n_wells} samples of {n_wells} wells" in page.click(joining).text
    page.app.date_input[0].set_value(date(2022, 1, 1))
    assert f"{2 * n_wells} samples from 2022-01-01" in page.settle().text


def test_the_finding_about_trends_is_body_text():
    rising = WELLS.assign(**{BORON: WELLS[BORON] * 2.0 ** WELLS.groupby("Well").cumcount()})
    main = opened(rising, sites_view="Clusters and trends").app.main
    assert any("tested for a trend" in line.value for line in main.markdown)
    assert not any("tested for a trend" in line.value for line in main.caption)


def test_the_next_quarter_opens_with_its_statuses():
    page = opened(WELLS, "New rows")
    new = WELLS.groupby("Well").tail(1).assign(Date="2023-01-01")
    new = new.assign(**{"LNAPL (mm)": (new["Well"] == "C1") * 25})
    page.work.change(lambda a: a.with_new_rows(NewRows(source(new))))
    assert "7 of the 18 wells are affected" in page.settle().text
    assert "**C1** is **affected**: free product" in page.text
