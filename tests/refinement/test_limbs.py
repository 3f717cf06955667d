import numpy as np
import pytest

import vseg
from vseg.evaluation import jaccard
from vseg.propagation import Clicks
from vseg.propagation.report import find_trouble


def two_parts(index):
    return {1: (30 + 3 * index, 36, 16, 14), 2: (30 + 3 * index, 60, 16, 14)}


@pytest.mark.parametrize(("background", "ids"), [([], (1, 2)), ([(30, 60)], (1,))])
def test_a_click_takes_in_what_moves_with_it_unless_told_not_to(by_colour, paint, background, ids):
    images, truths = paint(3, two_parts)
    outline = by_colour.outline

    def within_the_box(features, prompt):
        if prompt.corners is not None and np.ptp(prompt.corners[:, 1]) < 40:
            features = features[:1]
        return outline(features, prompt)

    by_colour.outline = within_the_box
    first = next(vseg.propagate(images, {0: Clicks([(30, 36)], background)}, refine="sam2"))
    assert jaccard(first.labels > 0, np.isin(truths[0], ids)) > 0.95


@pytest.mark.parametrize("is_still_there", [True, False])
def test_a_mask_that_loses_a_part_is_reported_if_the_part_moves_on(
    by_colour, paint, is_still_there
):
    images, truths = paint(17, two_parts)
    without, _ = paint(17, lambda index: {1: two_parts(index)[1]})
    for index in range(5, 17):
        part = truths[index] == 2
        images[index][part] = images[index][part][
            :, [0, 2, 1]
        ]  # A colour that the network ignores.
        images[index] = images[index] if is_still_there else without[index]
    frames = list(vseg.propagate(images, {0: truths[0] > 0}, refine="sam2"))
    assert bool(find_trouble(frames, [0])) == is_still_there
