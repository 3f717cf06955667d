"""Small videos, in the forms that the tests ask for."""

from fractions import Fraction

import av
import numpy as np

from vseg.demo import Mover, Scene, glide

IMAGES = list(Scene([Mover(glide((30, 40), (6, 0)))], size=(160, 96), length=16, noise=4))
RATE, NOTE = 16_000, 0.2
# The pitch rises by 100 Hz with each note, so the sound tells the time.
_SECONDS = np.arange(4 * RATE) / RATE
TONES = np.sin(2 * np.pi * (500 + 100 * (_SECONDS // NOTE)) * _SECONDS).astype("f") / 2
QUICK = {
    "libx264": {"crf": "14", "preset": "veryfast"},
    "libx265": {"crf": "14", "preset": "ultrafast", "x265-params": "log-level=none"},
    "libvpx-vp9": {"crf": "16", "b": "0", "cpu-used": "8", "deadline": "realtime"},
    "mjpeg": {"qmin": "2", "qmax": "2"},
    "mpeg2video": {"qmax": "2"},
}


def encode(path, images=IMAGES, codec="libx264", pix_fmt="yuv420p", **how):
    rate = how.get("rate", 25)
    times = how.get("times", [1000 * index // rate for index in range(len(images))])
    seconds = min(len(images) // 25 + 1, 4)
    with av.open(str(path), "w", options=how.get("muxer", {})) as file:
        sound = file.add_stream(how["audio"], RATE, layout="mono") if "audio" in how else None
        if len(images):
            stream = file.add_stream(codec, rate, QUICK.get(codec, {}) | how.get("encoder", {}))
            stream.height, stream.width = images[0].shape[:2]
            stream.pix_fmt, context = pix_fmt, stream.codec_context
            context.time_base = Fraction(1, 1000 if "times" in how else rate)
            context.sample_aspect_ratio = Fraction(how.get("aspect", 1))
            context.colorspace = how.get("matrix", 2)
            context.color_primaries, context.color_trc = how.get("colours", (2, 2))
            stream.metadata.update(how.get("metadata", {}))
            if "display" in how:
                stream.set_display_rotation(how["display"][0], hflip=how["display"][1])
            for image, time in zip(images, times, strict=True):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
                frame = frame.reformat(format=pix_fmt, dst_colorspace=how.get("matrix"))
                frame.pts, frame.time_base = time, Fraction(1, 1000)
                file.mux(stream.encode(frame))
            file.mux(stream.encode())
        if sound:
            samples = av.AudioFrame.from_ndarray(TONES[None, : RATE * seconds], "fltp", "mono")
            samples.sample_rate, samples.pts = RATE, 0
            file.mux(sound.encode(samples) + sound.encode())
    return path


def assert_shows(frames, images):
    """Each frame is close to its own image, and closer than to any other."""
    assert [frame.index for frame in frames] == list(range(len(images)))
    for frame in frames:
        errors = np.abs(np.array(images, int) - frame.image).mean(axis=(1, 2, 3))
        assert errors.argmin() == frame.index
        assert errors.min() < 7
