import ast
import re
from importlib.util import find_spec
from pathlib import Path

import pytest
from typer.main import get_command

from hrgr_app.cli.main import build_app
from hrgr_core.translation import translations

ROOT = Path(__file__).parents[3]
DOCS = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", *DOCS]
SOURCE_FOLDERS = "app|benchmarks|db|docs|hrgr_core|launcher|resources|tests|tools|\\.ci"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def commands(command, name="hrgr"):
    if not hasattr(command, "commands"):
        return {name: command}
    groups = (commands(child, f"{name} {word}") for word, child in command.commands.items())
    return {name: child for group in groups for name, child in group.items()}


def text_of(page):
    return page.read_text(encoding="utf-8")


def test_every_command_is_in_the_list_of_commands():
    page = text_of(ROOT / "docs" / "command-line.md")
    assert [name for name in commands(get_command(build_app())) if f"`{name}" not in page] == []


def test_every_option_is_in_the_manual():
    manual = "".join(map(text_of, PAGES))
    options = {
        flag
        for command in commands(get_command(build_app())).values()
        for parameter in command.params
        for flag in parameter.opts
        if flag.startswith("--")
    }
    assert sorted(flag for flag in options if not re.search(rf"{flag}(?![\w-])", manual)) == []


@each_page
def test_a_command_that_is_shown_exists_and_takes_its_options(page):
    known = commands(get_command(build_app()))
    wrong = []
    for shown in re.findall(
        r"(?:^ *|`|^\$ )(hrgr [a-z][^`#\n]*)", text_of(page), flags=re.MULTILINE
    ):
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
    assert [name for name in map(name_of, DOCS) if f"({name})" not in readme] == []


@each_page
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


@each_page
def test_paths_and_benchmarks_that_are_named_exist(page):
    text = text_of(page)
    paths = re.findall(rf"`((?:{SOURCE_FOLDERS})/[\w./-]*)`", text)
    modules = re.findall(r"python -m ((?:benchmarks|tools)[\w.]*)", text)
    missing = [path for path in paths if not (ROOT / path).exists()]
    assert missing + [module for module in modules if not find_spec(module)] == []


@each_page
def test_a_name_that_links_to_a_source_file_is_defined_there(page):
    missing = []
    for name, path in re.findall(r"\[`([\w.]+)`\]\(([^)]+\.py)\)", text_of(page)):
        if not (name.endswith(".py") or is_defined(name, page.parent / path)):
            missing.append(name)
    assert missing == []


def is_defined(dotted_name, file):
    scope = ast.parse(text_of(file))
    for name in dotted_name.split("."):
        scope = next((node for node in scope.body if name in names_bound_by(node)), None)
        if scope is None:
            return False
    return True


def names_bound_by(node):
    targets = getattr(node, "targets", [getattr(node, "target", None)])
    return {getattr(node, "name", None), *(getattr(target, "id", None) for target in targets)}


@each_page
def test_bold_words_are_those_of_the_window(page):
    """Bold is for the window's own words, and for whole sentences that warn."""
    shown = {text.replace("&", "").rstrip("…") for text in translations("zh_CN")}
    bold = re.findall(r"\*\*(\w[^*]*)\*\*", " ".join(text_of(page).split()))
    labels = [label for text in bold if not text.endswith(".") for label in text.split(" > ")]
    assert [label for label in labels if label not in shown] == []


def test_every_picture_is_shown():
    manual = "".join(map(text_of, PAGES))
    pictures = [file for file in (ROOT / "docs").rglob("*.*") if file.suffix != ".md"]
    assert [file.name for file in pictures if f"{file.name})" not in manual] == []


def test_the_example_of_the_library_runs():
    (example,) = re.findall(
        r"```python\n(.*?)```", text_of(ROOT / "docs/architecture.md"), re.DOTALL
    )
    names = {}
    exec(example, names)
    assert names["greys"].ndim == 2
