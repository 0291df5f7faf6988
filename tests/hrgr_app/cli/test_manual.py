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
def test_a_command_that_is_shown_exists_and_takes_its_options(page):
    known = commands(get_command(app))
    wrong = []
    for shown in re.findall(r"(?:^|`|^\$ )(hrgr [a-z][^`#\n]*)", text_of(page), flags=re.MULTILINE):
        words = shown.split()
        command = known.get(" ".join(words[:3])) or known.get(" ".join(words[:2]))
        if command is None:
            is_right = any(name.startswith(f"{shown} ") for name in known)
        else:
            flags = {flag for parameter in command.params for flag in parameter.opts}
            is_right = flags.issuperset(re.findall(r"--[a-z-]+", shown))
        if not is_right:
            wrong.append(shown)
    assert wrong == []


def test_the_readme_leads_to_every_page():
    readme = text_of(PAGES[0])
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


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
