"""Finding and decoding a corpus's files."""

from collections.abc import Iterator
from pathlib import Path

from ..tables import read_lines


def find_files(source: Path, pattern: str = "*") -> list[Path]:
    """The matching files at any depth, without hidden ones; or `source` itself if it is a file."""
    if source.is_file():
        return [source]
    return sorted(
        path
        for path in source.rglob(pattern)
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(source).parts)
    )


def read_text(path: Path, encoding: str | None) -> str:
    """The text as PDTB offsets count it: a BOM is a character, and CRLF is one."""
    # The LDC's Wall Street Journal files are Latin-1; every other known corpus is UTF-8.
    encoding = encoding or ("latin-1" if path.name.startswith("wsj_") else None)
    return "".join(read_lines(path, encoding)).replace("\r\n", "\n").replace("\r", "\n")


def numbered_lines(path: Path, encoding: str | None) -> Iterator[tuple[str, str]]:
    """Each line, after its place for messages."""
    name = str(path)
    for number, line in enumerate(read_text(path, encoding).removeprefix("\ufeff").split("\n"), 1):
        yield f"{name}, line {number}", line
