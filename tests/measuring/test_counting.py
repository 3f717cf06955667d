import numpy as np
import pytest

import vseg
from vseg.demo import Scene
from vseg.engine import finish_frame
from vseg.io import open_source


def along(*xs):
    return [None if x is None else (x, 45) for x in xs]


def measure(run, **options):
    return vseg.measure(run, fixed_camera=True, **options)


@pytest.mark.parametrize(
    ("xs", "directions"),
    [
        ((40, 58, 62, 59, 63, 58, 61, 80), ["right"]),
        ((40, 58, 62, 59, 63, 58, 40), []),
        ((40, 60, 60, 80, 60, 40), ["right", "left"]),
        ((58, 62, 59, 63), ["right"]),
        ((80, None, None, 40), ["left"]),
    ],
    ids=["wavers", "turns back", "there and back", "never clear of it", "hidden on it"],
)
def test_an_object_that_wavers_on_a_line_crosses_it_once(walk, xs, directions):
    crossings = measure(walk(along(*xs)), lines=[(60, 0, 60, 90)]).crossings
    assert [crossing.direction for crossing in crossings] == directions


@pytest.mark.parametrize(
    ("centres", "directions"),
    [
        (along(100, 108, 116, None, None, 4, 12, 20), []),
        (along(70, 88, 106, None, None, 14, 32), []),
        ([(50, 70), (50, 78), (50, 86), None, None, (70, 86), (70, 78)], []),
        ([(44, 86), (48, 86), (52, 86), None, None, None, (68, 86)], ["right"]),
        (along(20, 22, 24, 100, 98, 96), []),
    ],
    ids=["round the back", "fast", "out below", "hidden along the edge", "a second take"],
)
def test_what_happens_out_of_the_picture_crosses_no_line(walk, centres, directions):
    crossings = measure(walk(centres), lines=[(60, 0, 60, 90)]).crossings
    assert [crossing.direction for crossing in crossings] == directions


@pytest.mark.parametrize("pause", [2, 3600])
def test_nothing_crosses_or_stays_during_a_pause(walk, pause):
    run = walk(along(46, 50, 70, 74), times=[0, 0.04, pause, pause + 0.04])
    result = measure(run, lines=[(60, 0, 60, 90)], zones=[(0, 0, 120, 90)])
    assert not result.crossings
    assert result.zones[0].seconds == pytest.approx(0.16)


def test_a_cut_ends_a_path_under_a_fixed_camera(tmp_path):
    def frames(images):
        for frame in open_source(images):
            labels = np.zeros((96, 128), np.int32)
            labels[40:50, 40 + 4 * frame.index :][:, :10] = 1
            yield finish_frame(frame, frame.image, labels, {})

    for seeds, count in (((0, 0), 1), ((0, 1), 0)):
        images = [i for seed in seeds for i in Scene([], size=(128, 96), length=4, seed=seed)]
        run = vseg.save(frames(images), tmp_path / str(count))
        assert len(measure(run, lines=[(58, 0, 58, 96)], input=images).crossings) == count


def test_slope_and_direction_of_drawing_do_not_change_the_count(walk):
    ends = [(60, 0, 60, 90), (40, 5, 80, 85), (80, 5, 40, 85), (20, 25, 100, 65), (20, 5, 100, 85)]
    lines = [*ends, *(line[2:] + line[:2] for line in ends)]
    result = measure(walk(along(20, 50, 62, 58, 70, 100)), lines=lines)
    counts = list(result.counts.values())
    assert [sum(count.values()) for count in counts] == [1] * 10
    assert counts[:5] == counts[5:]
    assert counts[3] == {"up": 1, "down": 0}


def test_a_crossing_has_its_exact_time_and_passing_the_end_is_none(walk):
    run = walk(along(40, 50, 90), times=[0, 0.1, 0.5])
    (crossing,) = measure(run, lines={"long": (60, 0, 60, 90), "short": (60, 0, 60, 40)}).crossings
    assert (crossing.line, crossing.frame, crossing.x, crossing.y) == ("long", 2, 60, 45)
    assert crossing.time == pytest.approx(0.2)


def test_a_zone_counts_entries_and_time(walk):
    run = walk(along(10, 42, 38, 42, None, 60, 100, 60, 100), times=[n / 2 for n in range(9)])
    zones = {"box": (40, 20, 80, 70), "corner": [(0, 0), (30, 0), (0, 30)]}
    (stay,) = measure(run, zones=zones).zones
    assert (stay.zone, stay.entries, stay.seconds) == ("box", 2, 2.5)
    assert (stay.first_time, stay.last_time) == (0.5, 4)


def test_the_foot_stands_for_the_object_on_request(walk):
    run, zones = walk(along(40, 50)), [(0, 48, 120, 90)]
    assert not measure(run, zones=zones).zones
    assert measure(run, zones=zones, anchor="foot").zones
