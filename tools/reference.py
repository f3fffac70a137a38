"""Writes the command and element references and the man page from nmc's own help.

With --check it writes nothing, and fails if one of them is stale.
"""

import argparse
import difflib
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NOTICE = "Generated from the declarations by tools/reference.py. Do not edit."
BUILT_IN = ("run", "launch", "inspect")
COMMON = ("-o, --output", "--threads", "--seed", "-q, --quiet", "-h, --help")
EXIT_STATUS = [
    ("0", "Done. No significant edge is a result too"),
    ("1", "Bad data, a missing plugin, or a failed run"),
    ("2", "Bad usage"),
    ("130", "Interrupted"),
]

Entry = tuple[str, str]


@dataclass(frozen=True)
class Help:
    """A page of help: its unindented lines, and its terms with their texts."""

    lines: list[str]
    entries: list[Entry]


def ask(launcher: Path, *words: str) -> Help:
    text = subprocess.run([launcher, *words], check=True, stdout=subprocess.PIPE).stdout.decode()
    lines = re.sub(r"\n {3,}", "  ", text).splitlines()
    parts = [re.split(r" {2,}", line.strip()) for line in lines if line.startswith(" ")]
    entries = [(term, " ".join(rest)) for term, *rest in parts]
    return Help([line for line in lines if line and not line.startswith(" ")], entries)


def own_entries(page: Help) -> list[Entry]:
    return [entry for entry in page.entries if not is_common(entry)]


def is_common(entry: Entry) -> bool:
    return any(entry[0] == term or entry[0].startswith(term + " ") for term in COMMON)


def table(heading: str, entries: list[Entry]) -> str:
    def plain(text: str) -> str:
        return re.sub(r"([*<|])", r"\\\1", text)

    rows = ["| `" + term.replace("|", "\\|") + f"` | {plain(text)} |\n" for term, text in entries]
    return f"| {heading} | Meaning |\n| --- | --- |\n{''.join(rows)}\n"


def command_page(commands: dict[str, Help], common: list[Entry]) -> str:
    text = f"# Command reference\n\n<!-- {NOTICE} -->\n\n"
    text += "In C and Python, each command is [a method](../c.md) with the same names.\n\n"
    text += " · ".join(f"[{name}](#{name})" for name in commands) + "\n\n"
    text += table("Option of every command", common)
    for name, page in commands.items():
        text += f"## {name}\n\n`{page.lines[0].removeprefix('Usage: ')}`\n\n{page.lines[1]}\n\n"
        text += table("Argument or option", own_entries(page))
    return text[:-1]


def element_page(elements: dict[str, Help]) -> str:
    text = f"# Element reference\n\n<!-- {NOTICE} -->\n\n"
    text += "Every element also has the property `threads`.\n\n"
    text += " · ".join(f"[{name}](#{name})" for name in elements) + "\n\n"
    for name, page in elements.items():
        entries = [entry for entry in page.entries if entry[0] != "threads=N"]
        text += f"## {name}\n\n{page.lines[0].partition(': ')[2]}.\n\n"
        text += table("Pad or property", entries)
    return text[:-1]


def roff(text: str) -> str:
    escaped = text.replace("\\", "\\e").replace("-", "\\-")
    return "\\&" + "".join(c if c.isascii() else f"\\[u{ord(c):04X}]" for c in escaped)


def roff_list(entries: list[Entry]) -> str:
    return "".join(f".TP\n\\fB{roff(term)}\\fR\n{roff(text)}\n" for term, text in entries)


def man_page(general: Help, commands: dict[str, Help], common: list[Entry]) -> str:
    text = f'.\\" {NOTICE}\n.TH NMC 1 "" nmc "User Commands"\n'
    text += ".SH NAME\nnmc \\- find nonlinear association networks\n"
    text += f".SH SYNOPSIS\n{roff(general.lines[0].removeprefix('Usage: '))}\n"
    text += f".SH DESCRIPTION\n{roff(general.lines[1])}\n"
    text += "A command writes a folder of results, whole or not at all.\n"
    text += f".SH COMMANDS\n{roff_list(general.entries)}"
    text += f".SH OPTIONS\nEvery command has these.\n{roff_list(common)}"
    for page in commands.values():
        text += f".SS {roff(page.lines[0].removeprefix('Usage: '))}\n{roff_list(own_entries(page))}"
    text += f".SH EXIT STATUS\n{roff_list(EXIT_STATUS)}"
    text += f".SH EXAMPLE\n{roff('nmc network table.csv -o results')}\n"
    return text + ".SH SEE ALSO\n.BR gst\\-launch\\-1.0 (1)\n"


def generate(launcher: Path) -> dict[str, str]:
    general = ask(launcher, "--help")
    names = [term for term, _ in general.entries if term.split()[0] not in BUILT_IN]
    commands = {name: ask(launcher, name, "--help") for name in names}
    common = [entry for entry in commands["network"].entries if is_common(entry)]
    elements = {
        name: ask(launcher, "inspect", name) for name, _ in ask(launcher, "inspect").entries
    }
    return {
        "docs/reference/commands.md": command_page(commands, common),
        "docs/reference/elements.md": element_page(elements),
        "docs/nmc.1": man_page(general, commands, common),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--nmc", type=Path, default=ROOT / "build/tools/nmc")
    options = parser.parse_args()
    for name, text in generate(options.nmc).items():
        path = ROOT / name
        if not options.check:
            path.write_text(text, encoding="utf-8")
        elif (old := path.read_text(encoding="utf-8")) != text:
            print(*difflib.unified_diff(old.splitlines(), text.splitlines(), n=0), sep="\n")
            sys.exit(f"{name} is stale; run python3 tools/reference.py")


if __name__ == "__main__":
    main()
