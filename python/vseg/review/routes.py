"""The page's files, and one route for each call of the editor."""

import mimetypes
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from vseg.editing import Box, Brush, Clicks, Editor, GroundPoint, Mark, Shape, Strokes
from vseg.errors import VsegError
from vseg.review import views
from vseg.review.outputs import OutputJob
from vseg.review.worker import Worker

PAGE_FOLDER = Path(__file__).with_name("page")

Number = Annotated[int, Body(embed=True)]
Text = Annotated[str, Body(embed=True)]


class Marking(BaseModel):
    frame: int
    follow: bool = True
    take: bool = False
    box: Box | None = None
    strokes: Strokes | None = None
    clicks: Clicks | None = None
    brush: Brush | None = None

    @property
    def mark(self) -> Mark:
        if mark := self.box or self.strokes or self.clicks or self.brush:
            return mark
        raise VsegError("give a box, strokes, clicks or a brush")


def build_app(editor: Editor, worker: Worker) -> FastAPI:
    mimetypes.add_type("text/javascript", ".js")  # Windows may map it to text/plain.
    app = FastAPI(openapi_url=None)
    app.include_router(_looking(editor, worker), prefix="/api")
    app.include_router(_editing(editor, worker), prefix="/api")
    app.mount("/", StaticFiles(directory=PAGE_FOLDER, html=True))

    @app.exception_handler(VsegError)
    def refuse(_: Request, error: VsegError) -> Response:
        return PlainTextResponse(str(error).encode(errors="replace"), 400)

    @app.exception_handler(RequestValidationError)
    def refuse_malformed(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return PlainTextResponse(f"{first['loc'][-1]}: {first['msg']}", 400)

    return app


def _looking(editor: Editor, worker: Worker) -> APIRouter:
    routes = APIRouter()

    @routes.get("/clip")
    def clip() -> views.Json:
        return views.clip(editor)

    @routes.get("/status")
    def status() -> views.Json:
        return views.status(editor, worker)

    @routes.get("/timeline")
    def timeline() -> views.Json:
        return views.timeline(editor)

    @routes.get("/frames/{frame}/picture")
    def picture(frame: int) -> Response:
        return Response(views.picture(editor, frame), media_type="image/jpeg")

    @routes.get("/frames/{frame}/masks")
    def masks(frame: int) -> views.Json:
        return views.masks(editor, frame)

    return routes


def _editing(editor: Editor, worker: Worker) -> APIRouter:
    routes = APIRouter()

    @routes.post("/objects")
    def add(body: Marking) -> int:
        return worker.call(
            lambda: editor.add(body.frame, body.mark, follow=body.follow, take=body.take)
        )

    @routes.post("/objects/{id}/correct")
    def correct(id: int, body: Marking) -> None:
        worker.call(
            lambda: editor.correct(id, body.frame, body.mark, follow=body.follow, take=body.take)
        )

    @routes.post("/objects/{id}/merge")
    def merge(id: int, other: Number) -> None:
        worker.call(lambda: editor.merge(id, other))

    @routes.post("/objects/{id}/split")
    def split(id: int, frame: Number) -> int:
        return worker.call(lambda: editor.split(id, frame))

    @routes.post("/objects/{id}/delete")
    def delete(id: int, first: Number) -> None:
        worker.call(lambda: editor.delete(id, first=first))

    @routes.post("/objects/{id}/rename")
    def rename(id: int, name: Text) -> None:
        worker.call(lambda: editor.rename(id, name))

    @routes.post("/undo")
    def undo() -> None:
        worker.call(editor.undo)

    @routes.post("/redo")
    def redo() -> None:
        worker.call(editor.redo)

    @routes.post("/shapes")
    def shapes(shapes: list[Shape]) -> None:
        worker.call(lambda: editor.set_shapes(shapes))

    @routes.post("/ground")
    def ground(points: list[GroundPoint]) -> None:
        worker.call(lambda: editor.set_ground(points))

    @routes.post("/output")
    def output(name: Text, ids: Annotated[list[int] | None, Body()] = None) -> None:
        worker.start(OutputJob(editor, name, ids))

    @routes.post("/cancel")
    def cancel() -> None:
        worker.cancel()

    return routes
