"""MkDocs hooks. The site has the layout of the repository, so that a page's links mean the same in both."""

import json
import posixpath
import re
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[1]
DOXYGEN = ROOT / "build/doxygen"
IMAGES = (".png", ".svg", ".jpg")


class SourcePage(File):
    """Stands at the path of a source file or a folder, so that MkDocs resolves and checks the links to it."""

    def is_documentation_page(self) -> bool:
        return True


def on_config(config: MkDocsConfig) -> None:
    references = ["reference/cpp.md", "reference/python.md", "reference/python-learning.md"]
    config.nav = [{"Home": ["README.md", "docs/README.md"]}, *contents(), {"Reference": references}]
    config.theme.static_templates.clear()  # The 404 page and the sitemap need a public address.


def contents() -> list[dict[str, Any]]:
    """A part for each heading of docs/README.md, and within it a group for each table that is not headed "Page"."""
    parts = []
    for text in re.split(r"^## ", (ROOT / "docs/README.md").read_text(), flags=re.M)[1:]:
        entries: list[Any] = []
        for heading, rows in re.findall(r"^\| *(.*?) *\|.*\n\|[-:| ]+\n((?:\|.*\n?)+)", text, re.M):
            links = re.findall(r"^\| *\[(.*?)\]\(([^#)]+\.md)\)", rows, re.M)
            pages: list[Any] = [{title.replace("`", ""): posixpath.normpath(f"docs/{path}")} for title, path in links]
            entries.extend(pages if heading == "Page" else [{heading: pages}])
        if entries:
            parts.append({text.splitlines()[0]: entries})
    return parts


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Adds the manual, whatever it links to in the repository, and the C++ reference."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    known = {name for name in names if (ROOT / name).is_file()}
    known |= {folder.as_posix() for name in known for folder in Path(name).parents[:-1]}
    manual = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", *sorted(filter(re.compile(r"docs/.*\.md$").match, known))]

    wanted = list(manual)
    for path in wanted:  # It grows by what its pages link to.
        if path.endswith((".md", *IMAGES)):
            file = File(path, str(ROOT), config.site_dir, use_directory_urls=False)
        else:
            file = SourcePage.generated(config, path, content=source_page(path, known))
            file.dest_uri = f"{path}.html"
        if path not in manual:
            file.inclusion = InclusionLevel.NOT_IN_NAV
        files.append(file)
        if isinstance(file, SourcePage) and (ROOT / path).is_file():
            files.append(File.generated(config, f"raw/{path}", abs_src_path=str(ROOT / path)))
        elif file.is_documentation_page():
            for link in re.findall(r"(?:\]\(|^\[.*\]: +)<?([^\s#)>]+)", file.content_string, re.M):
                target = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(link)))
                if target in known and target not in wanted:
                    wanted.append(target)

    for page in sorted((DOXYGEN / "html").rglob("*.*")):
        uri = f"reference/cpp/{page.relative_to(DOXYGEN / 'html')}"
        files.append(File.generated(config, uri, abs_src_path=str(page)))


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    if page.file.src_uri == "reference/cpp.md":
        return markdown + cpp_index()

    def indent(item: re.Match[str]) -> str:
        """What belongs to a list's item is aligned with its text on GitHub, but needs four spaces here."""
        return item[0] if item["fence"] else item[0].replace("\n" + " " * len(item["mark"]), "\n    ")

    fence, item = r"(?P<fence>```+)(?s:.*?)^(?P=fence)", r"(?P<mark>[-*] |\d\. ).*(?:\n+  .*)*"
    return re.sub(f"^(?:{fence}|{item})", indent, markdown, flags=re.M)


def on_page_content(html: str, **_: Any) -> str:
    """As on GitHub, a bar that is escaped in a table's cell loses its backslash in code too."""
    return re.sub(r"<td.*?</td>", lambda cell: cell[0].replace(r"\|", "|"), html)


def source_page(path: str, known: set[str]) -> str:
    head = f"---\ntitle: {json.dumps(path)}\nsearch: {{exclude: true}}\n---\n# `{path}`\n\n"
    source = ROOT / path
    if source.is_dir():
        # Subfolders are only named, or one link would bring in a whole tree.
        entries = sorted(ROOT / name for name in known if posixpath.dirname(name) == path)
        return head + "".join(
            f"- `{entry.name}/`\n" if entry.is_dir() else f"- [`{entry.name}`]({source.name}/{entry.name})\n"
            for entry in entries
        )
    head += f"[The plain file]({'../' * path.count('/')}raw/{path})\n\n"
    text = source.read_text(errors="replace")
    if source.suffix == ".ipynb":
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
        return head + "\n\n".join(f"```python\n{cell}\n```" if kind == "code" else cell for kind, cell in cells)
    language = "cpp" if source.suffix == ".hpp" else source.suffix[1:]
    return head if "\0" in text else f"{head}``````{language}\n{text.rstrip()}\n``````\n"


def cpp_index() -> str:
    """A table of what each header declares, which also lets the manual's search find it."""
    headers: dict[str, list[tuple[int, str]]] = {}
    for file in sorted((DOXYGEN / "xml").glob("*.xml")):
        compound = ElementTree.parse(file).find("compounddef")
        if compound is None:
            continue
        is_class = compound.get("kind") in ("class", "struct")
        for item in [compound] if is_class else compound.iter("memberdef"):
            name = item.findtext("compoundname" if is_class else "name", "").removeprefix("clustersim::")
            anchor = "" if is_class else "#" + item.attrib["id"].rpartition("_1")[2]
            markup = ElementTree.tostring(item.findall("briefdescription")[0], encoding="unicode")
            brief = re.sub(r"<(?!/?code>)[^>]*>|\n", "", markup.replace("computeroutput", "code"))
            place = item.findall("location")[0].attrib
            row = f"| [`{name}`](cpp/{file.stem}.html{anchor}) | {brief} |\n"
            if "::" not in name:
                headers.setdefault(place["file"], []).append((int(place["line"]), row))
    return "".join(
        f"\n## {posixpath.basename(header)}\n\n| Name | Purpose |\n|---|---|\n"
        + "".join(row for _, row in sorted(rows))
        for header, rows in sorted(headers.items())
    )
