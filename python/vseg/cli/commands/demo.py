"""`vseg demo`."""

from pathlib import Path

from vseg.cli import options


def command(
    output: options.Output = Path("vseg-demo"),
    overwrite: options.Overwrite = False,
    threads: options.Threads = None,
) -> None:
    """Render a short scene with a moving camera, and segment it."""
    from vseg.cli.saving import save_and_report
    from vseg.demo import demo_scene
    from vseg.demo.files import write_scene
    from vseg.evaluation import davis2017
    from vseg.segmentation import segment
    from vseg.threads import serial_opencv, thread_count

    scene, threads = demo_scene(), thread_count(threads)
    with serial_opencv():
        video, truth = write_scene(scene, output, overwrite=overwrite)
        print(f"Rendered {len(scene.movers)} objects under a panning camera to {video}")
        run = save_and_report(segment(video, threads=threads), output, overwrite=True)
        score = davis2017((frame.labels for frame in run), scene.truths())
    print(f"Against the true masks in {truth}: J {score.j:.2f}, F {score.f:.2f} (1 is perfect)")
    print(f"Play {output / 'overlay.mp4'} to see the result")
