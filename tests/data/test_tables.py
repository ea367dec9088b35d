import csv
import gzip
import io
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiller.core.data.files import File
from tiller.core.data.tables import TableOptions, grid, read_table
from tiller.core.errors import DataError
from tiller.core.runs.export import to_xlsx


def table(text, encoding="utf-8", **options):
    return read_table(File("t.csv", text.encode(encoding)), TableOptions(**options))


def column(*cells, separator=";", **options):
    return table(f"id{separator}x\n" + "".join(f'a{separator}"{cell}"\n' for cell in cells), **options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "1,234"], [1.5, 1.234]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["1,234,567.5", "2,580"], [1234567.5, 2580]),
        (["12,34,567", "10"], [1234567, 10]),
        (["1\u00a0234,5", "1'000"], [1234.5, 1000]),
        (["0,123", "4,500"], [0.123, 4.5]),
        (["−3.5", "(2.5)", "4.5-", "１２.５", "1E-3"], [-3.5, -2.5, -4.5, 12.5, 0.001]),
        (["7.4 p", "7.5*", "7.6¹"], [7.4, 7.5, 7.6]),
        (["(D)", ".", "/", "-", ":", "n/a", "#DIV/0!", "-9999", "0"], [np.nan] * 8 + [0]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    np.testing.assert_array_equal(column(*cells).numbers("x"), values)


def test_a_figure_with_two_readings_needs_evidence():
    with pytest.raises(DataError, match=r"t.csv, row 2, column 'x': '1.234' could be 1234 or about 1.2"):
        column("1.234", "5.678").numbers("x")
    assert list(column("1.234", decimal=",").numbers("x")) == [1234]
    assert list(column("1,234").numbers("x", plausible=(0, 20))) == [1.234]
    assert list(table("area;yield\n1.234;3,5\n").numbers("area")) == [1234]
    assert list(column("1.234", separator=",").numbers("x")) == [1.234]


@pytest.mark.parametrize(
    ("cells", "message"), [(["1.5", "2.5", "3,5"], "another decimal"), (["1", "2", "3o"], "not a n")]
)
def test_a_slip_among_numbers_is_placed(cells, message):
    with pytest.raises(DataError, match=f"row 4, column 'x': .*{message}"):
        column(*cells).numbers("x")


@pytest.mark.parametrize(
    "written",
    ["2024-03-15", "15/03/2024", "3/15/24", "15.03.2024", "20240315", "15-Mar-24", "March 15, 2024", "15. März 2024",
     "2024. 03. 15.", "45366", "2024-03-15T23:30:00+02:00", "2024年3月15日", "1710460800"],
)  # fmt: skip
def test_date_spellings(written):
    assert column(written).dates("x").iloc[0] == pd.Timestamp(2024, 3, 15)


def test_the_whole_column_settles_the_order_of_day_and_month():
    assert column("01/02/2024", "13/02/2024").dates("x").iloc[0].month == 2
    assert column("01/02/2024", "01/13/2024").dates("x").iloc[0].month == 1
    assert column("01/02/2024", day_first=False).dates("x").iloc[0].month == 1
    with pytest.raises(DataError, match=r"row 2.*1 February or 2 January"):
        column("01/02/2024", "02/02/2024").dates("x")
    with pytest.raises(DataError, match=r"row 3.*'2023-02-29' is not a date"):
        column("2023-02-28", "2023-02-29").dates("x")


def test_a_season_is_its_later_year():
    assert list(column("1969/70", "1999-00", "2023-2024", "2020*", "2021.0").years("x")) == [
        1970,
        2000,
        2024,
        2020,
        2021,
    ]
    with pytest.raises(DataError, match="'2010-2015' is not a year"):
        column("2010-2015").years("x")


def test_a_slip_in_the_first_row_is_not_taken_for_a_unit():
    with pytest.raises(DataError, match="row 2, column 'ph': 'acid' is not a number"):
        table("region,ph\nA,acid\nB,6.5\nC,7\n").numbers("ph")


def test_titles_units_totals_and_footnotes_are_set_aside():
    read = table("Wheat, by county\nExported;2024-01-05\n\nName;Year;Yield\n;;t/ha\nA;2020;3,1\n\nB;2020;4,2\n"
                 "Total;;3,6\n\nSource: an office, 2024\n")  # fmt: skip
    assert read.numbers("Yield (t/ha)").to_dict() == {6: 3.1, 8: 4.2}
    assert read.titles[0] == "Wheat, by county"
    assert read.footnotes == ("Source: an office, 2024",)
    assert list(read.left_out["row"]) == [9]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("1,2\n3,4\n", "no row of headings"),
        ("a,b\nx,1\ny,2,5\nz,3\n", "row 3: there are more values than headings"),
        ('a,b,c\nx,1,2\n"y,2,3\nz,3,4\nw,4,5\n', "quotation mark"),
        ("<!DOCTYPE html><p>Not found</p>", "web page"),
    ],
)
def test_broken_text_is_refused_with_its_cause(text, message):
    with pytest.raises(DataError, match=message):
        table(text)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Côte-d’Or", "cp1252"), ("Győr-Moson-Sopron", "cp1250"), ("Ростовская область", "cp1251"),
     ("甘肃省 陕西省 河南省", "gbk"), ("Naë Bölü", "utf-8"), ("Fejér", "utf-16"), ("Fejér", "utf-8-sig")],
)  # fmt: skip
def test_encodings(name, encoding):
    assert set(table("region,year\n" + f"{name},2020\n" * 12, encoding).text("region")) == {name}


def test_a_workbook_gives_its_fullest_sheet_and_its_own_numbers():
    rows = pd.DataFrame({"code": ["01", "02"], "x": [1.234, "7,5"], "day": [date(2024, 2, 1)] * 2})
    file = File("t.csv", to_xlsx({"Notes": pd.DataFrame({"About": ["words"]}), "Data": rows}))
    read = read_table(file)
    assert (list(read.text("code")), list(read.numbers("x"))) == (["01", "02"], [1.234, 7.5])
    assert read.dates("day").iloc[0] == pd.Timestamp(2024, 2, 1)
    with pytest.raises(DataError, match=r"no sheet 'Wheat'. It has: Notes, Data"):
        read_table(file, TableOptions(sheet="Wheat"))


def test_limits_on_rows_and_columns(monkeypatch):
    with pytest.raises(DataError, match="2,001 columns, and the limit is 2,000"):
        table("a," * 2000 + "a\n" + "1," * 2000 + "1\n")
    monkeypatch.setattr(grid, "MAX_ROWS", 10)
    for content in (b"a,b\n" + b"1,2\n" * 20, pd.DataFrame({"a": range(20)}).to_parquet()):
        with pytest.raises(DataError, match="rows, and the limit is 10"):
            read_table(File("t", content))


ROWS = st.lists(
    st.tuples(
        st.text('abé ,;"', max_size=6), st.integers(-(10**8), 10**8), st.dates(date(1950, 1, 1), date(2049, 1, 1))
    ),
    min_size=2,
    max_size=8,
)


@given(
    ROWS, st.sampled_from(",;\t|"), st.booleans(), st.booleans(), st.sampled_from(["utf-8", "utf-16"]), st.booleans()
)
def test_any_way_of_saving_gives_the_same_values(rows, separator, comma, titled, encoding, zipped):
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator)
    writer.writerows([["Wheat statistics"], []] * titled + [["name", "x", "day"]])
    for name, cents, day in rows:
        figure = f"{cents / 100:,.2f}"
        figure = figure.translate(str.maketrans(",.", ".,")) if comma else figure
        writer.writerow([f"n{name}n", figure, f"{day:%d.%m.%Y}" if comma else f"{day:%b %d, %Y}"])
    content = stream.getvalue().encode(encoding)
    read = read_table(File("t.csv", gzip.compress(content) if zipped else content))
    assert list(read.text("name")) == [f"n{name}n" for name, _, _ in rows]
    assert list(read.numbers("x")) == [cents / 100 for _, cents, _ in rows]
    assert list(read.dates("day").dt.date) == [day for _, _, day in rows]


@given(
    st.sampled_from([b"", b"PAR1", b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"a,b\n"]), st.binary(max_size=60)
)
def test_noise_is_read_or_refused_but_never_crashes(start, noise):
    try:
        assert len(read_table(File("t.csv", start + noise))) > 0
    except DataError as error:
        assert "t.csv" in str(error)


@pytest.mark.parametrize(
    ("again", "found"),
    [("region,rain,tmax (C)", "'rain' in place of 'tmax"), ("region,tmax (F),rain", r"'tmax \(F\)' in place of")],
)
def test_tables_joined_end_to_end_must_have_the_same_headings(again, found):
    first = "region,tmax (C),rain\nA,20,0\nA,21,3\n"
    assert table(first + "region,Tmax (C),Rain\nB,22,1\n").numbers("rain").tolist() == [0, 3, 1]
    with pytest.raises(DataError, match=f"row 4: the headings come again, but with {found}"):
        table(f"{first}{again}\nB,1,22\n")
