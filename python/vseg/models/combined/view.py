"""A moment as seen through one object's window."""

import cv2
import numpy as np

from vseg._core.masks import upsample_labels
from vseg.arrays import Field, Flow, Mask
from vseg.models.combined.fields import Array, blur, colour_distance, planes, sample, scaled, to_lab
from vseg.models.combined.window import Point, Window
from vseg.models.interface import Moment, Neighbour

SURROUNDINGS = 7  # Samples across the square whose mean colour describes a sample's place.
GRAIN = 5  # Samples across the square in which fine contrast is measured.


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

    def enlarge(self, mask: Mask) -> Mask:
        """The mask at the input's resolution, along the frame's own edges."""
        full = self._image[self.window.slices]
        if mask.shape == full.shape[:2]:
            return mask
        return upsample_labels(mask.astype(np.int32), self.rgb, full) > 0


class View(Picture):
    """With the neighbouring frames, which are cut where `velocity` takes the window."""

    def __init__(self, moment: Moment, window: Window, velocity: Point) -> None:
        super().__init__(moment, window)
        self.working = Window.whole(moment.image, moment.small.shape)
        self.zoom = float(np.mean(self.working.step / window.step))
        """Samples to a working pixel."""
        self.sides = [
            Side(self, each, velocity if each is moment.after else -velocity)
            for each in moment.neighbours
        ]
        """The frame before comes first, if there is one."""

    def pull(self, values: Array, source: Window, flow: Flow) -> Array:
        """`values`, which lie on `source` in another frame, where `flow` takes each sample."""
        positions = self.window.positions_in(source) + scaled(flow, self.window.step / source.step)
        return sample(values, positions, cv2.BORDER_CONSTANT)


class Side:
    """A neighbouring frame. Flows lie on the view's window and count its samples."""

    def __init__(self, view: View, neighbour: Neighbour, offset: Point) -> None:
        there = view.window.shifted(offset, neighbour.image)
        self._lab_here, self._lab_there = view.lab, to_lab(there.cut(neighbour.image))
        self._positions = view.window.positions_in(there)
        self.flow = view.window.resample_flow(neighbour.flow, view.working)
        self.background = view.window.resample_flow(neighbour.background, view.working)
        self.noise = neighbour.noise * view.zoom

    def mismatch(self, flow: Flow) -> Field:
        """How unlike each sample is the point to which `flow` takes it."""
        return colour_distance(self._lab_here, sample(self._lab_there, self._positions + flow))
