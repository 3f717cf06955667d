from concurrent.futures import ThreadPoolExecutor

import numpy as np

import vseg


def push_all(images):
    with vseg.Segmenter(lookahead=2, threads=1) as segmenter:
        frames = [frame for image in images for frame in segmenter.push(image)]
        return np.array([frame.labels for frame in frames + segmenter.finish()])


def test_segmenters_in_two_threads_do_not_disturb_each_other(scene):
    clips = [list(scene), [image.swapaxes(0, 1)[::-1] for image in scene]]
    alone = [push_all(clip) for clip in clips]
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(push_all, clips))
    assert all(labels.any() for labels in alone)
    assert all(map(np.array_equal, alone, together))
