"""Commands that we print for the user to paste."""

import os
import re
import shlex

ON_WINDOWS = os.name == "nt"
PLAIN_WORD = re.compile(r"[\w+=:./\\-]+")


def hoverpilot(command: str, *words: str) -> str:
    return join("python", "-m", f"hoverpilot.{command}", *words)


def join(*words: str) -> str:
    if not ON_WINDOWS:
        return shlex.join(words)
    # Command Prompt knows no single quotes, and PowerShell takes bare brackets for code.
    return " ".join(word if PLAIN_WORD.fullmatch(word) else f'"{word}"' for word in words)
