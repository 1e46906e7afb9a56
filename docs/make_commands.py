"""Write docs/commands.md from the commands' own help."""

import io
from contextlib import redirect_stdout, suppress
from pathlib import Path

from dnabarcode.cli.main import application

PAGE = Path(__file__).with_name("commands.md")


def section(*command: str) -> str:
    with redirect_stdout(io.StringIO()) as out, suppress(SystemExit):
        application()([*command, "--help"], prog_name="barcode", terminal_width=110)
    return f"## {' '.join(['barcode', *command])}\n\n```text\n{out.getvalue().strip()}\n```\n"


def page() -> str:
    names = [command.name or command.callback.__name__ for command in application().registered_commands]
    sections = [section(), *map(section, names)]
    return "\n".join(["# Commands\n\nThis page is written by `docs/make_commands.py`.\n", *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
