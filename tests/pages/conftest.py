import shutil
import threading
import time
from functools import cache
from pathlib import Path

import pytest
import streamlit as st
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

import app
from tests.panels import panel
from tiller.core.data.store import save_dataset
from tiller.core.runs.jobs import JobQueue
from tiller.core.runs.workspace import Workspace

PATIENCE_SECONDS = 180


@pytest.fixture(scope="session", autouse=True)
def components_found_once():
    """Each new AppTest would read the metadata of every installed package, in search of Streamlit components."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(manifest_scanner, "scan_component_manifests", cache(manifest_scanner.scan_component_manifests))
        yield


class Workers:
    """Stands in for the worker processes. It runs jobs in this one, and can hold them back as if they were long."""

    def __init__(self):
        self.are_held = False
        self.requests = []
        self.queue = JobQueue(workers=2)

    def hire(self, scheduler):
        return Worker(self)

    def under_way(self):
        return self.queue.under_way("local")

    def settings_of(self, job):
        return next(request.settings for request in self.requests if request.key == job.key)


class Worker:
    def __init__(self, workers):
        self._workers = workers
        self._stopped = threading.Event()

    @property
    def alive(self):
        return not self._stopped.is_set()

    def stop(self):
        self._stopped.set()

    def run(self, task, progress):
        while self._workers.are_held and self.alive:
            self._stopped.wait(0.02)
        return task(progress) if self.alive else None


@pytest.fixture
def workers(monkeypatch):
    stand_in = Workers()
    submit = stand_in.queue.submit

    def noting(key, owner, task, *rest):
        stand_in.requests += task.args[:1]
        return submit(key, owner, task, *rest)

    monkeypatch.setattr(stand_in.queue, "submit", noting)
    monkeypatch.setattr("tiller.core.runs.jobs.Worker", stand_in.hire)
    monkeypatch.setattr("tiller.pages.parts.common.jobs.queue", lambda: stand_in.queue)
    monkeypatch.setattr("tiller.pages.parts.common.running.PATIENCE_SECONDS", 0.01)
    yield stand_in
    stand_in.queue.close()


def unescaped(markdown):
    return markdown.replace("\\", "").replace("\u2060", "")


class Dashboard:
    """The whole dashboard with no browser. Its pages are looked for beside its script, so they are copied there."""

    def __init__(self, folder, workers, workspace):
        shutil.copytree(Path(app.__file__).parent / "pages", folder / "pages", ignore=shutil.ignore_patterns("parts"))
        self._script = folder / "script.py"
        self._script.write_text("import app\n\napp.main()\n", encoding="utf-8")
        self.workers, self.workspace = workers, workspace
        self.screen = None

    def open(self, page):
        """As a new visit, or a reload, does."""
        self.screen = AppTest.from_file(self._script, default_timeout=PATIENCE_SECONDS)
        with pytest.MonkeyPatch.context() as patch:  # AppTest learns the pages by a first run, which need draw none
            patch.setattr(st.Page, "run", lambda page: None)
            self.screen.run()
        return self.go(page)

    def go(self, page):
        self.screen.switch_page(f"pages/{page}.py")
        return self.settle()

    def settle(self):
        """Run the page until the jobs that are not held back have ended."""
        self.screen.run()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.screen.get("progress") and not self.workers.are_held:
            for job in self.workers.under_way():
                job.ended.wait(PATIENCE_SECONDS)
            assert time.monotonic() < deadline
            self.screen.run()
        return self

    def buttons(self, words):
        return [button for button in self.screen.button if words in unescaped(button.label)]

    def click(self, words):
        buttons = self.buttons(words)
        assert buttons, (words, [button.label for button in self.screen.button], self.errors())
        buttons[0].click()
        return self.settle()

    def screen_after_click(self, words):
        """The text after just one run, which a dialog does not outlast."""
        self.buttons(words)[0].click().run()
        return self.text()

    def confirm(self):
        self.buttons("for good")[0].click().run()
        return self

    def widget(self, label):
        kinds = ("selectbox", "multiselect", "number_input", "text_input", "text_area", "toggle", "slider")
        widgets = [widget for kind in (*kinds, "segmented_control") for widget in getattr(self.screen, kind)]
        found = [widget for widget in widgets if unescaped(widget.label) == label]
        assert found, (label, [widget.label for widget in widgets], self.errors())
        return found[0]

    def set(self, label, value):
        self.widget(label).set_value(value)
        return self.settle()

    def upload(self, name, content, number=0):
        self.screen.file_uploader[number].upload(name, content)
        return self.settle()

    def views(self, page):
        """Open a page, and then each of its views in turn."""
        self.go(page)
        yield page
        controls = [control for control in self.screen.segmented_control if control.label == "View"]
        for view in controls[0].options[1:] if controls else []:
            self.set("View", view)
            yield f"{page}: {view}"

    def changes(self):
        """The line that names what differs from the usual settings."""
        undoing = [button for button in self.screen.button if (button.key or "").startswith("undo-")]
        return [unescaped(button.label) for button in undoing if "usual settings" not in button.label]

    def text(self):
        kinds = ("title", "subheader", "markdown", "caption", "info", "warning", "success", "error", "toast")
        return unescaped("\n".join(shown.value for kind in kinds for shown in self.screen.get(kind)))

    def charts(self):
        return [chart.proto.id.partition("-chart-")[2] for chart in self.screen.get("plotly_chart")]

    def maps(self):
        return [unescaped(component.proto.json_args) for component in self.screen.get("component_instance")]

    def errors(self):
        return [unescaped(shown.value) for shown in [*self.screen.error, *self.screen.exception]]

    def store(self, **choices):
        """Write choices, as an earlier visit would have."""
        self.workspace.update("choices", choices)


@pytest.fixture
def dashboard(tmp_path, monkeypatch, workers):
    """Makes a dashboard on a dataset, or on a file or folder; by default on a small made-up panel.

    Only with `real` does it prefer a downloaded example, as another test may have left one.
    """

    def on(data=None, *, real=False):
        path = data if isinstance(data, Path) else tmp_path / "data" / "panel"
        if not isinstance(data, Path):
            save_dataset(data or panel(), path)
        workspace = Workspace(tmp_path / "workspace")
        monkeypatch.setattr("tiller.pages.parts.common.visitor.workspace", lambda: workspace)
        monkeypatch.setenv("TILLER_DATA", str(path.parent))
        monkeypatch.setattr("tiller.pages.parts.common.datasets.DEFAULT", f"offered:{path.name}")
        monkeypatch.setattr("tiller.pages.parts.common.datasets.REAL", "example:hungary" if real else "example:none")
        # Given a function, as in app.py, Streamlit does not make a menu of its own out of a folder named pages.
        monkeypatch.setattr("streamlit.runtime.pages_manager.PagesManager.is_pages_directory_enabled", False)
        return Dashboard(tmp_path, workers, workspace)

    return on
