"""Write docs/api.md from the signatures and docstrings of what `import tiller` offers.

Everything is read from the source as it is written, so the page is the same under any Python and any library version.
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import is_dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, get_args, get_type_hints

import tiller
from tiller.core.api import MODULES
from tiller.core.runs.analysis import Options, Result

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
OPENING = """# API reference

`python scripts/make_api_reference.py` writes this page from the source. [Python](python.md) shows how the parts fit."""
SECTION = re.compile(r"(Args|Parameters|Returns|Example):\n")
WIDTH = 116


def reference() -> str:
    offered = [getattr(tiller, name) for name in MODULES]
    functions = [thing for thing in offered if not inspect.isclass(thing)]
    classes = [thing for thing in offered if inspect.isclass(thing)]
    settings = _with_groups([kind for kind in classes if issubclass(kind, Options)])
    returned = [get_type_hints(inspect.unwrap(function)).get("return") for function in functions]
    others: list[Any] = [kind for kind in (*classes, Result, *returned) if kind not in settings and _is_our_class(kind)]
    parts = [OPENING, "## Functions", *map(_function, functions)]
    parts += ["## Data and results", *map(_class, dict.fromkeys(others))]
    parts += ["## Settings", *map(_class, settings)]
    return "\n\n".join(parts) + "\n"


def _is_our_class(thing: Any) -> bool:
    return inspect.isclass(thing) and thing.__module__.startswith("tiller.")


def _with_groups(kinds: list[type[Options]]) -> list[type[Options]]:
    """The settings, and after them every group of settings that they hold."""
    found = list(kinds)
    for kind in found:
        for field in kind.model_fields.values():
            for held in (field.annotation, *get_args(field.annotation)):
                if _is_our_class(held) and issubclass(held, Options) and held not in found:  # type: ignore[arg-type]
                    found.append(held)  # type: ignore[arg-type]
    return found


def _source(thing: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def _function(function: Any) -> str:
    node = _source(function)
    return _joined(f"### {node.name}", _signature(node, "tiller."), _prose(ast.get_docstring(node)))


def _signature(node: ast.FunctionDef, prefix: str) -> str:
    arguments = re.sub(r"^(self|cls)(, |$)", "", ast.unparse(node.args))
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    line = textwrap.fill(f"{prefix}{node.name}({arguments}){returns}", WIDTH, subsequent_indent="    ")
    return f"```text\n{line}\n```"


def _class(kind: type) -> str:
    node = _source(kind)
    rows: dict[str, tuple[str, ...]] = {}
    for parent in filter(_is_our_class, reversed(kind.__mro__)):
        rows |= dict(_fields(_source(parent)))
    table = ""
    if rows and issubclass(kind, Options):
        table = _table(("Setting", "Type", "Default", "Meaning"), list(rows.values()))
    elif rows and is_dataclass(kind):
        table = _table(("Field", "Type", "Meaning"), [(name, hint, words) for name, hint, _, words in rows.values()])
    methods = [] if issubclass(kind, Options) else _methods(node)
    return _joined(f"### {node.name}", _prose(ast.get_docstring(node)), table, *methods)


def _fields(node: ast.ClassDef) -> Iterator[tuple[str, tuple[str, str, str, str]]]:
    """By each field's name: the name, its type and its default as code, and the docstring under it."""
    for statement, following in zip_longest(node.body, node.body[1:]):
        if not isinstance(statement, ast.AnnAssign) or (name := ast.unparse(statement.target)).startswith("_"):
            continue
        words = ""
        if isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant):
            words = " ".join(str(following.value.value).split())
        yield name, (f"`{name}`", f"`{ast.unparse(statement.annotation)}`", _default(statement.value), words)


def _default(value: ast.expr | None) -> str:
    """A `Field` shows its default, and then its limits."""
    if not (isinstance(value, ast.Call) and ast.unparse(value.func) == "Field"):
        return "" if value is None else f"`{ast.unparse(value)}`"
    given = {keyword.arg: ast.unparse(keyword.value) for keyword in value.keywords}
    signs = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
    limits = [f"{sign} {given[name]}" for name, sign in signs.items() if name in given]
    default = f"`{given['default']}`" if "default" in given else ""
    return f"{default} ({', '.join(limits)})".strip() if limits else default


def _methods(node: ast.ClassDef) -> Iterator[str]:
    """The public ones that have a docstring."""
    for method in node.body:
        if not isinstance(method, ast.FunctionDef) or method.name.startswith("_") or not ast.get_docstring(method):
            continue
        is_property = any("property" in ast.unparse(decorator) for decorator in method.decorator_list)
        signature = "" if is_property else _signature(method, f"{node.name}.")
        yield _joined(f"#### {node.name}.{method.name}", signature, _prose(ast.get_docstring(method)))


def _prose(docstring: str | None) -> str:
    """A docstring as Markdown: its parameters as a list, and its examples as code."""
    paragraphs = []
    for paragraph in (docstring or "").split("\n\n"):
        heading = SECTION.match(paragraph)
        body = textwrap.dedent(paragraph[heading.end() :]) if heading else paragraph
        if body.startswith(">>>"):
            paragraphs.append(f"```pycon\n{body}\n```")
        elif heading and heading[1] == "Returns":
            paragraphs.append(f"**Returns.** {body}")
        elif heading:
            paragraphs.append(re.sub(r"^(\S[^:\n]*):", r"- `\1`:", body, flags=re.MULTILINE))
        else:
            paragraphs.append(body)
    return _joined(*paragraphs)


def _table(headings: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
