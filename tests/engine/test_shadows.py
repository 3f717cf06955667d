import numpy as np

from vseg._core.labelling import ShadowOptions, without_shadows

BODY, SHADE = np.s_[20:60, 40:90], np.s_[60:68, 15:90]


def scene(body, shade=(60, 62, 70)):
    """A body on grey ground, with a band below it. The mask holds both."""
    image, labels = np.full((90, 120, 3), 150, np.uint8), np.zeros((90, 120), np.int32)
    image[BODY], image[SHADE] = body, shade
    labels[BODY] = labels[SHADE] = 7
    return labels, image


def test_the_shadow_goes_and_the_body_stays():
    kept = without_shadows(*scene((200, 60, 40)), ShadowOptions())
    assert (kept[BODY] == 7).all()
    assert (kept[SHADE] == 7).mean() < 0.1


def test_a_band_that_is_light_or_red_is_no_shadow():
    for shade in ((210, 210, 210), (90, 50, 30)):
        labels, image = scene((200, 60, 40), shade)
        np.testing.assert_array_equal(without_shadows(labels, image, ShadowOptions()), labels)


def test_a_dark_animal_keeps_its_tail():
    labels, image = scene((60, 62, 70))
    options = ShadowOptions()
    np.testing.assert_array_equal(without_shadows(labels, image, options), labels)
    options = ShadowOptions(like_body=0)
    assert not without_shadows(labels, image, options)[62:66, 22:32].any()


def test_dark_legs_stay():
    labels, image = scene((200, 60, 40))
    for gap in (np.s_[60:, :50], np.s_[60:, 58:72], np.s_[60:, 80:]):
        labels[gap], image[gap] = 0, 150
    np.testing.assert_array_equal(without_shadows(labels, image, ShadowOptions()), labels)


def test_objects_at_every_edge_are_safe():
    rng = np.random.default_rng(0)
    for _ in range(50):
        labels = rng.integers(0, 3, (6, 4), np.int32).repeat(5, 0).repeat(12, 1)
        image = rng.integers(0, 256, (15, 2, 1), np.uint8).repeat(2, 0).repeat(24, 1).repeat(3, 2)
        kept = without_shadows(labels, image, ShadowOptions())
        assert ((kept == labels) | (kept == 0)).all()
        assert set(np.unique(kept)) >= set(np.unique(labels))


def test_a_piece_of_the_same_object_further_down_stays():
    labels, image = scene((200, 60, 40))
    piece = np.s_[72:82, 95:110]
    labels[piece], image[piece] = 7, (200, 60, 40)
    kept = without_shadows(labels, image, ShadowOptions())
    assert not kept[64, 50]
    assert (kept[piece] == 7).all()
