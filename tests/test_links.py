"""Every relative link of the manual leads to a file, and to a heading there if it names one."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    page for pattern in ("README*.md", "docs/*.md", "[!.]*/README.md") for page in ROOT.glob(pattern)
)


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub("`[^`\n]*`", "", prose(page)))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_pages_that_the_source_names_exist():
    sources = (file for folder in ("proppr_parse", "rules", "tools") for file in (ROOT / folder).rglob("*"))
    texts = (file.read_text("utf-8") for file in sources if file.suffix in (".py", ".ppr", ".yaml"))
    named = {name for text in texts for name in re.findall(r"docs/[\w-]+\.md", text)}
    assert named and [name for name in sorted(named) if not (ROOT / name).is_file()] == []
