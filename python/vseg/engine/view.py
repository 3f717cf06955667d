"""A moment as seen through one object's window."""

from functools import cached_property
from statistics import fmean

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg._core.features import JointHistogram, mismatches
from vseg._core.labelling import upsample_labels
from vseg.arrays import Field, Flow, Mask
from vseg.engine.fields import blur, planes, to_lab
from vseg.engine.moment import Moment, Neighbour
from vseg.engine.outline.options import APPEARANCE, OUTLINE
from vseg.engine.window import Point, Window, size_of

SURROUNDINGS = 7  # Samples across the square whose mean colour describes a sample's place.
GRAIN = 5  # Samples across the square in which fine contrast is measured.

_TEXTURES = JointHistogram(APPEARANCE.texture_bins, samples=0)


class Picture:
    """The features of a window of one frame."""

    def __init__(self, moment: Moment, window: Window) -> None:
        self._image, self.window = moment.image, window
        self.rgb = window.cut(moment.image)
        self.lab = to_lab(self.rgb)
        self.colour = planes(self.lab)
        lightness = self.colour[0]
        grain = np.log(blur(np.abs(lightness - blur(lightness, 3)), GRAIN) + 1)
        self.texture = [*self.colour, *planes(blur(self.lab, SURROUNDINGS)), grain]

    @cached_property
    def texture_bins(self) -> NDArray[np.uint16]:
        """For any histogram over the texture alone."""
        return _TEXTURES.locate(self.texture)

    def enlarge(self, mask: Mask) -> Mask:
        """The mask at the input's resolution, along the frame's own edges."""
        full = self._image[self.window.slices]
        if mask.shape == full.shape[:2]:
            return mask
        return upsample_labels(mask.astype(np.int32), self.rgb, full) > 0


def whole_picture(moment: Moment) -> Picture:
    image = moment.image
    return Picture(moment, Window.spanning(np.zeros(2), size_of(image), image, OUTLINE.samples))


class View(Picture):
    """With the neighbouring frames, which are cut where `velocity` takes the window."""

    def __init__(self, moment: Moment, window: Window, velocity: Point) -> None:
        super().__init__(moment, window)
        self.working = Window.whole(moment.image, moment.small.shape)
        self.zoom = fmean(self.working.placement(window)[1])
        """Samples to a working pixel."""
        self.sides = [
            Side(self, each, velocity if each is moment.after else -velocity)
            for each in moment.neighbours
        ]
        """The frame before comes first, if there is one."""

    def from_working(self, values: Field) -> Field:
        """A field of the working size, at the window's samples."""
        return self.window.resample(values, self.working, cv2.BORDER_REPLICATE)


class Side:
    """A neighbouring frame. Flows lie on the view's window and count its samples."""

    def __init__(self, view: View, neighbour: Neighbour, offset: Point) -> None:
        there = view.window.shifted(offset, neighbour.image)
        self._lab_here, self._lab_there = view.lab, to_lab(there.cut(neighbour.image))
        self._shift = view.window.placement(there)[0]
        self.neighbour = neighbour
        self.flow = view.window.resample_flow(neighbour.flow, view.working)
        self.background = view.window.resample_flow(neighbour.background, view.working)
        self.noise = neighbour.noise * view.zoom

    def mismatches(self, *flows: Flow) -> list[Field]:
        """For each flow, how unlike each sample is the point to which it leads."""
        return mismatches(self._lab_here, self._lab_there, self._shift, flows)
