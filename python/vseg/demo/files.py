"""Write a scene as the files that the commands take."""

from pathlib import Path

from vseg.demo.scene import Scene
from vseg.io import DEFAULT_FPS, folders
from vseg.io.clip import numbered_stem
from vseg.io.png import label_image, write_png
from vseg.io.video_writer import VideoWriter

VIDEO_FILE, TRUTH_FOLDER, TRUTH_KIND = "scene.mp4", "truth", "truth"


def write_scene(scene: Scene, out: Path, *, overwrite: bool) -> tuple[Path, Path]:
    """Write the video and the folder of true masks into `out`, and return their paths."""
    video_path, truth = out / VIDEO_FILE, out / TRUTH_FOLDER
    names = [f"{numbered_stem(index)}.png" for index in range(len(scene))]
    folders.check_vacant(out, overwrite=overwrite)
    if not folders.own_images(truth, TRUTH_KIND, names):
        folders.check_absent(video_path)
    with VideoWriter(video_path, DEFAULT_FPS) as video:
        for index, name in enumerate(names):
            image, labels = scene.render(index)
            write_png(truth / name, label_image(labels), TRUTH_KIND)
            video.write(image)
    return video_path, truth
