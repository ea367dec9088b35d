"""Words of a command line that cmd, PowerShell and a POSIX shell all pass on as they are.

The three share only double quotes. A character that any of them would act on inside those is written as its code
point, such as {U+0024} for a dollar sign, and the `tiller` command reads it back.
"""

import re

NEEDS_NO_QUOTES = r"[\w.=/+-]+"
ACTIVE_IN_QUOTES = r"""["“”„$`\\%!\x00-\x1f]|\{(?=U\+)"""
CODE_POINT = r"\{U\+([0-9A-F]{4})\}"


def quoted(word: str) -> str:
    if re.fullmatch(NEEDS_NO_QUOTES, word):
        return word
    inert = re.sub(ACTIVE_IN_QUOTES, lambda found: f"{{U+{ord(found[0]):04X}}}", word)
    return f'"{inert}"'


def restored(word: str) -> str:
    """What `quoted` was given, from the word that a shell passes on."""
    return re.sub(CODE_POINT, lambda found: chr(int(found[1], 16)), word)
