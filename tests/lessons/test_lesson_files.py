"""A teacher's own lesson: its spreadsheet, its mistakes, and its worksheet."""

import html
import io

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from tests.panels import panel
from tiller.core.data.files import File
from tiller.core.data.store import save_dataset
from tiller.core.errors import DataError
from tiller.core.lessons.library import open_lesson
from tiller.core.lessons.plan import LessonPlan, LessonStep
from tiller.core.lessons.sheet import lesson_workbook, read_lesson

HEAD = "Title,Exercise,Question"


def read(text, encoding="utf-8"):
    return read_lesson(File("Week 3.csv", text.encode(encoding)))


def test_the_workbook_to_edit_reads_back_as_the_same_lesson():
    plan = open_lesson()
    assert read_lesson(File("Mine.xlsx", lesson_workbook(plan))) == LessonPlan("Mine", plan.steps)


@given(st.text("a1=+-@'\"{}<>*_;, é", min_size=1, max_size=40).map(lambda text: " ".join(text.split())).filter(bool))
def test_any_words_come_back_as_they_were(words):
    step = LessonStep(title=words, exercise="trend", question=words, notes="{=1+1}")
    assert read_lesson(File("x.xlsx", lesson_workbook(LessonPlan("x", (step,))))).steps == (step,)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sheet_as_people_type_it(encoding):
    plan = read(
        "My lesson;;;;;;\r\n\r\n QUESTION ;title;Exercise;Minutes;Setting;Choices;Right choice\r\n"
        '"Warmer, then?\nGuess";Hőség;Warming;7 min;+3 °C;;\r\n;;;;;;\r\n'
        'Which?;Two;Flattering-test;;;"Upper; Lower";upper\r\n',
        encoding,
    )
    assert plan.title == "Week 3"
    assert plan.steps == (
        LessonStep(title="Hőség", exercise="warming", question="Warmer, then? Guess", minutes=7, setting=3),
        LessonStep(
            title="Two", exercise="flattering test", question="Which?", choices=("Upper", "Lower"), right_choice="Upper"
        ),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is not a lesson"),
        ("region,year,yield\nA,2020,4", "is not a lesson"),
        (f"{HEAD}\n", "has 0 rows"),
        (f"{HEAD}\n" + "a,trend,b\n" * 41, "1 to 40 steps"),
        ("Title,Exercise\na,trend", "no column 'Question'"),
        (f"{HEAD},Note\na,trend,b,secret", "column 'Note'.*Did you mean 'Notes'"),
        (f"{HEAD},title\na,trend,b,c", "two columns"),
        (f"{HEAD}\na,trend,b,c\na,trend,b", "column with no heading"),
        (f"{HEAD}\na,trend,b\n\na,baselin,b", "row 4: there is no exercise 'baselin'. Did you mean 'baseline'"),
        (f"{HEAD}\na,trend,", "row 2: the cell under Question is empty"),
        (f"{HEAD}\na,trend,{'x' * 241}", "241 characters. Shorten it to 240"),
        (f"{HEAD},Minutes\na,trend,b,five", "Minutes is 'five'"),
        (f"{HEAD},Setting\na,trend,b,2", "takes no setting"),
        (f"{HEAD},Setting\na,warming,b,1.5", "Setting is '1.5'.*−2, −1, 1"),
        (f"{HEAD},Choices,Right choice\na,trend,b,x;y,z", "Right choice is 'z'"),
        (f"{HEAD},Choices,Right choice\na,trend,b,x;X,x", "different choices"),
        pytest.param("x" * 1_000_001, "larger than 1 MB", id="large"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(DataError, match=message):
        read(text)


@pytest.mark.parametrize("column", ["Minutes", "Setting"])
def test_a_formulas_error_is_not_taken_for_an_empty_cell(column):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["Title", "Exercise", "Question", column])
        sheet.write_row(1, 0, ["Hot", "warming", "Warmer?"])
        sheet.write_formula(1, 3, "=1/0", None, "#DIV/0!")
    with pytest.raises(DataError, match=f"row 2: {column} is '#DIV/0!'"):
        read_lesson(File("Week 3.xlsx", content.getvalue()))


def test_only_the_key_has_answers_and_notes_and_words_stay_text(tiller, tmp_path):
    markup = "<script>alert(1)</script> {{ 7*7 }}"
    lesson = tmp_path / "Week 3.csv"
    rows = f"Rise,trend,{markup},Tell nobody,Only for loess\nHot,warming,Warmer?,,"
    lesson.write_text(f"{HEAD},Notes,Planted\n{rows}", encoding="utf-8")
    save_dataset(panel(signal=0, noise=0), tmp_path / "panel")
    done = tiller("lesson", tmp_path / "panel", "--lesson", lesson, "--out", tmp_path)
    assert done.code == 0
    assert "Step 2, “Hot”, is left out. Made up has no weather" in done.err
    students, key = ((tmp_path / name).read_text(encoding="utf-8") for name in ("worksheet.html", "key.html"))
    for page in (students, key):
        assert markup not in page and html.escape(markup) in page
        assert "Only for loess" not in page
    for secret in ("Tell nobody", "rose by 50 kg/ha a year"):
        assert secret in key and secret not in students
