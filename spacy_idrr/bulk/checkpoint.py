"""The finished chunks of a run, kept beside its output until the output is whole."""

import hashlib
import json
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import srsly
from filelock import FileLock, Timeout

from ..errors import InputError
from .inputs import Record
from .labelling import Document, Labelled
from .outputs import replacing, writing

_LOCK = "lock"
_SETTINGS = "settings.json"


class Checkpoint:
    """Chunks are saved in order, each with a digest of the records that it came from."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.saved = 0

    def begin(self, settings: Mapping[str, Any], *, restart: bool) -> None:
        path = self.folder / _SETTINGS
        self.saved = next(i for i in count() if not self._part(i).exists())
        if path.exists() and self.saved and not restart:
            before = json.loads(path.read_bytes())
            for name, value in json.loads(json.dumps(settings)).items():
                if before.get(name) != value:
                    raise self._refusal(f"had another {name}")
            return
        self.clear()
        with replacing(path, self.folder) as file:
            file.write(json.dumps(settings).encode())

    def replay(self, chunks: Iterator[list[Record]]) -> Iterator[Labelled]:
        """Takes from `chunks` those that are already labelled, and checks that they are unchanged."""
        for index in range(self.saved):
            chunk = next(chunks, [])
            digest, labelled = self._read(index)
            if digest != _digest(chunk):
                first, last = labelled.documents[0].id, labelled.documents[-1].id
                raise self._refusal(f"had other input, in the documents from {first!r} to {last!r}")
            yield labelled

    def save(self, chunk: list[Record], labelled: Labelled) -> None:
        with replacing(self._part(self.saved), self.folder) as file:
            file.write(zlib.compress(srsly.msgpack_dumps([_digest(chunk), *labelled]), 1))
        self.saved += 1

    def __iter__(self) -> Iterator[Labelled]:
        return (self._read(index)[1] for index in range(self.saved))

    def clear(self) -> None:
        # The settings go first: without them, whatever a kill leaves behind is never used.
        (self.folder / _SETTINGS).unlink(missing_ok=True)
        for path in list(self.folder.iterdir()):
            if path.name != _LOCK:
                path.unlink()
        self.saved = 0

    def _part(self, index: int) -> Path:
        return self.folder / f"{index:08}.part"

    def _read(self, index: int) -> tuple[str, Labelled]:
        try:
            digest, documents, docbin = srsly.msgpack_loads(zlib.decompress(self._part(index).read_bytes()))
        except zlib.error as error:
            raise self._refusal(f"has a damaged file, {self._part(index).name}") from error
        return digest, Labelled([Document(*document) for document in documents], docbin)

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"The unfinished run in {self.folder} {reason}. Add --restart to discard it.")


@contextmanager
def open_checkpoint(output: Path) -> Iterator[Checkpoint]:
    # Hidden, so that a run that writes into its input folder does not find it there.
    folder = output.with_name(f".{output.name}.partial")
    with writing(output):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / _LOCK, timeout=0):
            try:
                yield Checkpoint(folder)
            finally:
                if not any(folder.glob("*.part")):
                    shutil.rmtree(folder, ignore_errors=True)
    except Timeout as error:
        raise InputError(f"Another run is writing {output}.") from error


def _digest(chunk: list[Record]) -> str:
    return hashlib.sha256(json.dumps(chunk).encode()).hexdigest()
