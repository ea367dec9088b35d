"""The JSON tree of an `.apsimx` file. Type names drift between versions, so a node is known by their last part."""

from collections.abc import Iterator
from typing import Any

Node = dict[str, Any]


def kind(node: Node) -> str:
    """`Weather` for both "Models.Weather, Models" and "Models.Climate.Weather, Models"."""
    return str(node.get("$type", "")).partition(",")[0].rpartition(".")[2]


def children(node: Node) -> list[Node]:
    if not isinstance(node.get("Children"), list):
        node["Children"] = []
    return node["Children"]


def walk(node: Node) -> Iterator[Node]:
    """The node and everything switched on beneath it, from the top down."""
    if isinstance(node, dict) and node.get("Enabled", True):
        yield node
        for child in children(node):
            yield from walk(child)


def find_all(node: Node, wanted: str) -> list[Node]:
    return [found for found in walk(node) if kind(found) == wanted]


def find(node: Node, wanted: str, name: str | None = None) -> Node | None:
    matches = (
        found for found in find_all(node, wanted) if name is None or found.get("Name", "").lower() == name.lower()
    )
    return next(matches, None)


def remove(node: Node, *unwanted: str) -> None:
    for parent in walk(node):
        parent["Children"] = [child for child in children(parent) if kind(child) not in unwanted]


def new_node(type_name: str, name: str, **fields: Any) -> Node:
    return {"$type": f"Models.{type_name}, Models", **fields, "Name": name, "Children": [], "Enabled": True}
