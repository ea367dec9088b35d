"""The manual is true for a stranger: its commands parse and have their inputs, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from tests.conftest import ROOT
from tiller.core.cli import app
from tiller.core.cli.practice import practice_files
from tiller.core.cli.shared import write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PROGRAM = r"(?:tiller|python start\.py)"
OUTPUTS = ("out", "save", "copy")
COPY = "tiller examples --copy examples"
TILLER = typer.main.get_command(app)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands(page):
    """The arguments of each `tiller` in a page's fenced blocks."""
    blocks = [block for language, block in FENCED.findall(page.read_text(encoding="utf-8")) if language != "python"]
    lines = re.findall(rf"^(?:\w+=\S+ )*{PROGRAM}(?: (.*))?$", "".join(blocks).replace("\\\n", ""), re.MULTILINE)
    parsed = [shlex.split(line.partition(" > ")[0], comments=True) for line in lines]
    return [words for words in parsed if words[:1] != ["test"]]


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def command_of(words):
    """The command that these arguments go to, and its own."""
    if words and not words[0].startswith(("-", "[")):
        return TILLER.commands[words[0]], words[1:]
    return TILLER, words


@pytest.fixture(scope="module")
def strangers_folder(tmp_path_factory):
    """What is there after `tiller examples --copy examples`."""
    folder = tmp_path_factory.mktemp("stranger")
    write(folder / "examples", practice_files())
    return folder


@every_page
def test_each_command_parses_and_has_its_inputs(page, strangers_folder, monkeypatch):
    monkeypatch.chdir(strangers_folder)
    written = []
    for words in commands(page):
        command, arguments = command_of(words)
        given = command.make_context("tiller", list(arguments)).params
        for name, value in given.items():
            values = value if isinstance(value, tuple | list) else [value]
            paths = [one for one in values if isinstance(one, Path)]
            if name in OUTPUTS:
                written += paths
                continue
            for path in paths:
                assert path.exists() or any(path.is_relative_to(made) for made in written), (words, path)
                assert not path.is_absolute() and ".." not in path.parts, (words, path)
                assert path.parts[0] != "examples" or COPY in page.read_text(encoding="utf-8"), f"Say to run {COPY}"


def test_the_manual_has_commands_to_check():
    assert sum(len(commands(page)) for page in PAGES) > 30


@every_page
def test_the_options_in_its_sentences_exist(page):
    for synopsis in re.findall(r"`tiller ([^`]+)`", prose(page)):
        command, arguments = command_of(synopsis.split())
        known = {"--help"} | {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        assert set(re.findall(r"--[a-z][a-z\d-]*", " ".join(arguments))) <= known, synopsis


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_its_links_and_the_files_that_it_names_exist(page):
    text = prose(page)
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
    named = re.findall(r"[` ]((?:core|pages|tests|scripts|assets|benchmarks)/[\w/.-]*\w)[` ]", text)
    assert [name for name in named if not (ROOT / name).exists()] == []
