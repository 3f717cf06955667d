"""Exports and renders that the page starts. They go to `exports/` in the run, under new names."""

import logging
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from vseg.editing import Editor
from vseg.errors import VsegError
from vseg.exporting import export
from vseg.exporting.formats import FILE_FORMATS, FORMATS
from vseg.rendering import EFFECTS, Effect, render

OUTPUT_FOLDER = "exports"

T = TypeVar("T")
_serials = count()


class _Cancelled(Exception):
    pass


class OutputJob:
    """One format of `vseg.export` or one effect of `vseg.render`."""

    def __init__(self, editor: Editor, name: str, ids: list[int] | None) -> None:
        if name not in (*FORMATS, *EFFECTS):
            raise VsegError(f"there is no format or effect {name!r}")
        self._editor, self._ids = editor, ids
        self.name, self.serial = name, next(_serials)
        self.path = _vacant(editor.path.absolute() / OUTPUT_FOLDER, name)
        self.state: Literal["open", "written", "cancelled", "failed"] = "open"
        self.message = ""
        self.frames_done = 0
        self._is_wanted = True

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    def cancel(self) -> None:
        self._is_wanted = False

    def write(self) -> None:
        try:
            self._write()
            self.state = "written"
        except _Cancelled:
            self.state = "cancelled"
        except Exception as error:
            if not isinstance(error, VsegError):
                logging.getLogger(__name__).exception("An output failed")
            self.message, self.state = str(error) or repr(error), "failed"

    def _write(self) -> None:
        run, name = self._editor.path, self.name
        options: dict[str, Any] = {"ids": self._ids, "input": self._editor.options.input}
        if name in FORMATS:
            export(run, name, self.path, **options, watch=self._watch)
            return
        rendered = render(run, cast(Effect, name), self.path, **options, watch=self._watch)
        if doubtful := rendered.doubtful_frames:
            self.message = f"Watch it: {len(doubtful)} frames are in doubt, from {doubtful[0]} on."

    def _watch(self, frames: Iterable[T]) -> Iterator[T]:
        for done, frame in enumerate(frames):
            if not self._is_wanted:
                raise _Cancelled
            self.frames_done = done
            yield frame


def _vacant(folder: Path, name: str) -> Path:
    if name in FORMATS:
        suffix = Path(FILE_FORMATS[name][1]).suffix if name in FILE_FORMATS else ""
    else:
        suffix = ".png" if name == "plate" else ".mp4"
    paths = (folder / f"{name}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())
