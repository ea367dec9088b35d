"""A teacher's own lesson and own dataset reach students, who have workspaces of their own, without the notes."""

import pytest

from tests.panels import panel
from tiller.core.data.store import save_dataset
from tiller.core.lessons.invitations import invitations, invite
from tiller.core.lessons.library import SHIPPED_KEY
from tiller.core.runs.workspace import Workspace, visitors_folder

LESSON = b"""Title,Exercise,Question,Notes,Choices,Right choice
**Hot**,warming,Warmer?,,,
Rise,trend,<b>How</b> :red[fast]?,Tell nobody,$a$;b,b
"""


@pytest.fixture
def classroom(dashboard, monkeypatch, tmp_path):
    """Opens the Lesson page of a shared server as the named person, with a query."""
    monkeypatch.setenv("TILLER_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("tiller.pages.parts.common.visitor.is_shared", lambda: True)
    monkeypatch.setattr("tiller.pages.parts.common.visitor.identity", lambda: "anyone")
    tiller = dashboard()

    def enter(person, **query):
        monkeypatch.setattr(
            "tiller.pages.parts.common.visitor.workspace", lambda: Workspace(visitors_folder() / person)
        )
        tiller.open("lesson")
        tiller.screen.query_params.update(query)
        return tiller.settle()

    return enter


def test_students_follow_the_teachers_own_lesson_and_data_until_the_link_is_closed(classroom):
    teacher = Workspace(visitors_folder() / "teacher")
    save_dataset(panel(signal=0, noise=0), teacher.datasets / "Farm")
    tiller = classroom("teacher").upload("Week 3.csv", LESSON).set("Dataset of the lesson", "saved:Farm")
    assert "row 3: there is no exercise" in tiller.upload("Week 3.csv", LESSON.replace(b"trend", b"trnd")).errors()[0]
    assert "is your own data" in tiller.screen_after_click("Invite the class")
    assert invitations(teacher) == []
    tiller.screen_after_click("Share it with the class")
    (invitation,) = invitations(teacher)

    tiller = classroom("teacher").click("Start the lesson")
    assert "This step cannot be done" in tiller.text()
    assert "Tell nobody" not in tiller.click("Next").text()
    assert "Tell nobody" in tiller.screen_after_click("Notes")

    tiller = classroom("student", c=invitation.code, step="2")
    assert "<b>How</b> :red[fast]?" in tiller.text()
    assert not any("<b>" in shown.value or ":red[" in shown.value for shown in tiller.screen.markdown)
    assert [button.label for button in tiller.screen.button if not button.disabled] == ["Back"]
    tiller.screen.pills[0].set_value("$a$")
    words = tiller.settle().click("Reveal").text()
    assert "You guessed “$a$”" in words and "rose by 50 kg/ha a year" in words and "Tell nobody" not in words
    assert "Week 3" not in classroom("student").widget("Lesson").options

    classroom("teacher").click("Close the link")
    assert "No class has this link" in classroom("student", c=invitation.code).errors()[0]


def test_a_link_gives_a_student_no_run_to_download(classroom):
    teacher, student = (Workspace(visitors_folder() / person) for person in ("teacher", "student"))
    save_dataset(panel(3, 8), teacher.datasets / "Farm")
    code = invite(teacher, SHIPPED_KEY, "saved:Farm").code
    assert "How much of the baseline's error" in classroom("student", c=code, step="2").text()
    assert student.recent_runs() == []


def test_a_link_does_not_outlast_its_dataset_or_lesson_to_open_a_namesake(classroom):
    teacher = Workspace(visitors_folder() / "teacher")
    save_dataset(panel(), teacher.datasets / "Farm")
    tiller = classroom("teacher").upload("Week 3.csv", LESSON)
    on_farm = invite(teacher, SHIPPED_KEY, "saved:Farm")
    invite(teacher, "own:Week 3", "offered:panel")
    tiller.screen_after_click("Delete")
    tiller.confirm()
    assert invitations(teacher) == [on_farm]
    tiller = classroom("teacher").set("Dataset", "saved:Farm").go("data")
    tiller.screen_after_click("Delete")
    tiller.confirm()
    assert invitations(teacher) == []
