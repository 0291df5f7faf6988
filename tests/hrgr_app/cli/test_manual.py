import re
from pathlib import Path

import pytest
from typer.main import get_command

from hrgr_app.cli.main import app

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(command, name="hrgr"):
    if not hasattr(command, "commands"):
        return {name: command}
    groups = (commands(child, f"{name} {word}") for word, child in command.commands.items())
    return {name: child for group in groups for name, child in group.items()}


def text_of(page):
    return page.read_text(encoding="utf-8")


def test_every_command_is_in_the_list_of_commands():
    page = text_of(ROOT / "docs" / "command-line.md")
    assert [name for name in commands(get_command(app)) if f"`{name}" not in page] == []


def test_every_option_is_in_the_manual():
    manual = "".join(map(text_of, PAGES))
    options = {
        flag
        for command in commands(get_command(app)).values()
        for parameter in command.params
        for flag in parameter.opts
        if flag.startswith("--")
    }
    assert sorted(flag for flag in options if not re.search(rf"{flag}(?![\w-])", manual)) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text_of(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", text_of(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
