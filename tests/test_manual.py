"""The manual's examples run, its links lead somewhere, and it names every option."""

import os
import re
import shlex
import subprocess
from pathlib import Path
from threading import Thread

import pytest
from typer.main import get_command

from tests.io.videos import encode
from vseg.cli.app import build_app
from vseg.demo import Mover, Scene, glide

ROOT = Path(__file__).parents[1]
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
WITHOUT_EXAMPLES = {"development", "install", "methods", "rules"}
NEEDS_NETWORK = re.compile(r"anonymize|--detect |sam2")
NEVER_ENDS = re.compile(r"vseg review|--scheduler")
OUTCOMES = {
    "events": {f"{each}/event-001.mp4": b"" for each in ("events", "sightings", "door")},
    "measure": {
        "counts/counts.csv": b'"gate",,"right",1,"2025-06-01T07:00:00',
        "counts/routes.csv": b'"gate","exit",,1',
        "trial/zones.csv": b'"centre",1,,1,',
    },
    "recognition": {"found/objects.csv": b'"Rex"', "park/objects.csv": b'"Rex"'},
    "review": {"run/objects.csv": b'"crate"'},
}


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    """The star stands where the demo's starts, and the walker crosses the examples' lines."""
    folder = tmp_path_factory.mktemp("footage")
    walker = Mover(glide((300, 180), (6, 0)), size=(90, 90))
    star = Mover(glide((150, 105), (0, 0)), size=(140, 140), shape="star")
    images = list(Scene([walker, star], size=(640, 360), length=10))
    return {kind: encode(folder / f"clip.{kind}", images).read_bytes() for kind in ("mp4", "ts")}


def examples(page):
    """Each Python block, and each line for the shell that calls vseg or writes a file for it."""
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.DOTALL):
        if language == "python":
            yield language, block
        else:
            lines = block.replace("\\\n", "").splitlines()
            yield from ((language, line) for line in lines if line.startswith(("vseg ", "echo ")))


@pytest.mark.parametrize("name", [name for name in PAGES if name not in WITHOUT_EXAMPLES])
def test_a_page_runs_from_top_to_bottom(name, footage, scene, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("vseg.demo.demo_scene", lambda: scene)  # A shorter one.
    for path in map(Path, ["clip.mp4", "card/1.ts", "videos/1.mp4"]):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(footage[path.suffix[1:]])
    found = list(examples(PAGES[name]))
    assert found
    for language, code in found:
        offline = NEEDS_NETWORK.search(code) and not os.environ.get("VSEG_TEST_NETWORK")
        if language == "python":
            compiled = compile(code, name, "exec")
            if not offline:
                exec(compiled, {})
        elif code.startswith("echo "):
            subprocess.run(code, shell=True, check=True)
        else:
            if address := re.search(r"rtsp://\S+", code):  # A pipe stands in for the camera.
                os.mkfifo("camera")
                Thread(target=Path("camera").write_bytes, args=[footage["ts"]], daemon=True).start()
                code = code.replace(address[0], "camera")
            words = shlex.split(code, comments=True)[1:]
            only_parsed = offline or NEVER_ENDS.search(code)
            status, _, error = cli(*words, *["--help"] * bool(only_parsed))
            assert status == 0, f"{code}: {error}"
            assert only_parsed or "-o" not in words or Path(words[words.index("-o") + 1]).exists()
    for path, content in OUTCOMES.get(name, {}).items():
        assert content in Path(path).read_bytes()


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [*PAGES.values(), ROOT / "CHANGELOG.md"]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                anchors = {re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings}
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"


def test_the_reference_names_every_option():
    named = set(re.findall(r"--[\w-]+", PAGES["reference"].read_text()))
    for name, command in get_command(build_app()).commands.items():
        for parameter in command.params:
            if parameter.param_type_name == "option":
                assert named & {*parameter.opts, *parameter.secondary_opts}, (name, parameter.opts)
