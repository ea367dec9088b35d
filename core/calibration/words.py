"""Small turns of English for the findings."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def lowered(label: str) -> str:
    return label if label.startswith("Zadoks") else label[:1].lower() + label[1:]


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def listed(phrases: Iterable[str]) -> str:
    *others, last = map(lowered, phrases)
    return f"{', '.join(others)} and {last}" if others else last
