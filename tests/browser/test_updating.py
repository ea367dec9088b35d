from playwright.sync_api import expect

from tests.updating.made_up import days


def test_the_example_takes_a_month_of_weather_and_a_corrected_ph_and_gives_them_back(visitor, loess, tmp_path):
    region, last_day = loess.regions["region"][0], loess.weather["date"].max()
    month = days(last_day, f"{last_day.year + 1}-01-31", [region])[1:]
    month.to_csv(tmp_path / "january.csv", index=False)
    (tmp_path / "soil.csv").write_text(f"region,ph_h2o\n{region},6.25\n")
    visitor.open("data")
    visitor.main.locator("input[type=file]").first.set_input_files([tmp_path / "january.csv", tmp_path / "soil.csv"])
    visitor.main.get_by_text("corrected 1 value of soil pH").wait_for()
    visitor.page.reload()
    visitor.main.get_by_text(f"Weather: added {len(month)} rows").wait_for()
    visitor.settle()
    visitor.main.get_by_role("button", name="Update this dataset").dblclick()

    expect(visitor.main.get_by_text("Last change")).to_be_visible(timeout=60_000)
    visitor.settle()
    visitor.click("Undo")
    visitor.page.get_by_role("button", name="Undo this change").dblclick()
    expect(visitor.main.get_by_text("Last change")).to_be_hidden(timeout=60_000)
    visitor.settle()
    assert visitor.errors() == []
