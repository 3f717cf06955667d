import os
import re
import shlex
from pathlib import Path
from threading import Thread

from tests.io.videos import encode
from vseg.demo import Mover, Scene, glide

PAGE = Path(__file__).parents[1] / "docs/recipes.md"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE.read_text(), re.DOTALL)


def test_every_recipe_runs(cli, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    walker = Mover(glide((300, 180), (6, 0)), size=(90, 90))
    encode("clip.mp4", images := list(Scene([walker], size=(640, 360), length=10)))
    clip = encode(Path("clip.ts"), images).read_bytes()
    Path("card").mkdir()
    Path("card/1.ts").write_bytes(clip)
    for line in "".join(blocks("sh")).replace("\\\n", "").splitlines():
        if address := re.search(r"rtsp://\S+", line):  # A pipe stands in for the camera.
            os.mkfifo("camera")
            Thread(target=Path("camera").write_bytes, args=[clip], daemon=True).start()
            line = line.replace(address[0], "camera")
        program, *arguments = shlex.split(line)
        status, _, error = cli(*arguments)
        assert (program, status) == ("vseg", 0), f"{line}: {error}"
        assert "-o" not in arguments or Path(arguments[arguments.index("-o") + 1]).exists()
    assert all(Path(each, "event-001.mp4").exists() for each in ("events", "sightings", "door"))
    assert '"gate",,"right",1,"2025-06-01T07:00:00' in Path("counts/counts.csv").read_text()
    assert '"gate","exit",,1' in Path("counts/routes.csv").read_text()
    assert '"centre",1,,1,' in Path("trial/zones.csv").read_text()
    (program,) = blocks("python")
    exec(program, {})
    assert "{'gate': {'left': 0, 'right': 1}}" in capsys.readouterr().out
