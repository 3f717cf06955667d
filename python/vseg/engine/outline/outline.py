"""One object's mask, cut in a window that moves and scales with it."""

from collections.abc import Callable, Iterable

import numpy as np

from vseg._core.labelling import graph_cut
from vseg.arrays import Field, Mask
from vseg.engine.extent import Extent
from vseg.engine.fields import expected_overlap, sigmoid
from vseg.engine.moment import Moment
from vseg.engine.outline.appearance import Appearance, Consensus
from vseg.engine.outline.motion import Motion
from vseg.engine.outline.options import APPEARANCE, MOTION, OUTLINE, SEARCH
from vseg.engine.outline.parts import one_body, own_parts
from vseg.engine.outline.reference import Reference
from vseg.engine.outline.search import Search
from vseg.engine.view import Picture, View

WELL_SEEN = 0.7  # The visible share above which a mask may teach the search.


class Outline:
    """In each frame: `redetect` and `cut`, settle `mask` with the other objects, then `learn`."""

    def __init__(
        self,
        moment: Moment,
        mask: Mask,
        extent: Extent,
        whole: Picture,
        samples: int,
        *,
        match_key: bool = True,
        search: bool = True,
    ) -> None:
        """Learn from a key frame.

        Args:
            moment: The key frame.
            mask: The object in it, at the image's size.
            extent: Of that mask.
            whole: The whole of the key frame.
            samples: The most that the object's window may have.
            match_key: Match each frame with the key frame, which does not drift.
            search: Look for the object elsewhere when it is lost.
        """
        self._samples, self._age = samples, 0
        self.view = view = self._view(moment, extent)
        self.mask = view.window.cut_mask(mask)
        self.log_odds: Field = np.zeros(self.mask.shape, np.float32)
        position = extent.position(view.window)
        self._appearance = Appearance(view, position, self.mask, whole, samples)
        self._learns_looks = True
        self._reference = Reference(moment.image, view, self.mask, extent) if match_key else None
        self.shed = np.zeros_like(self.mask)
        """A body that was cut out with it, but has come loose."""
        self._motion = Motion()
        self._consensus = Consensus(
            [*APPEARANCE.colour_bins, *[APPEARANCE.place_bin / 2] * 2], samples=samples
        )
        self._usual, self._gain = self.mask.astype(np.float32), np.zeros_like(self.log_odds)
        """The masks and `MotionCues.gain`, averaged along the flow."""
        self._search = Search(samples) if search else None
        self._teach_search(lambda: whole, extent)

    def redetect(
        self, whole: Callable[[], Picture], extent: Extent, others: Iterable[Extent]
    ) -> None:
        """Move a lost object to where it shows in the frame, if it does."""
        if self._search is not None and extent.lost and self._age % 2:
            offset = self._search.offset(
                whole(), extent, [each for each in others if not each.lost]
            )
            if offset is not None:
                extent.velocity = extent.shift = np.zeros(2)
                extent.move(offset)

    def cut(
        self, moment: Moment, extent: Extent, prior: Field | None, appearance: Field | None
    ) -> None:
        """Find the object in the next frame. The two fields are those of a `Proposal`."""
        last = self.view.window
        self.view = view = self._view(moment, extent)
        back, position = view.sides[0], extent.position(view.window)

        last_mask = self.mask.astype(np.float32)
        history = [last_mask, self._usual, self._gain]
        carried, self._usual, past_gain = view.window.pull(history, last, back.flow)
        (covered,) = view.window.pull([last_mask], last, back.background)
        round_trip = view.from_working(back.neighbour.round_trip)
        reliable = 1 / (1 + np.square(round_trip * (view.zoom / OUTLINE.half_round_trip)))

        self._learns_looks = appearance is None
        if appearance is None:
            looks = self._appearance.judge(view, position)
        else:
            looks = self._appearance.judge_with(view, view.from_working(appearance))
        given = np.zeros_like(carried) if prior is None else view.from_working(prior)
        if self._reference is not None:
            given += self._reference.log_odds(view, extent)
        belief = carried * sigmoid(2 * (looks.familiarity + OUTLINE.doubt))
        motion = self._motion.cues(view, belief, 1 - self._usual, reliable, covered)
        self._gain = motion.gain + OUTLINE.keep * reliable * (past_gain - motion.gain)
        own = OUTLINE.bias + looks.log_odds + given + motion.log_odds
        own += MOTION.gain_weight * self._gain + OUTLINE.usual_weight * (2 * self._usual - 1)
        own += OUTLINE.carried_weight * reliable * (2 * carried - 1)
        agreed = self._consensus.log_odds([*view.colour, *position], sigmoid(own))
        self.log_odds = own + OUTLINE.consensus * (agreed - own)
        mask = graph_cut(self.log_odds, view.lab, OUTLINE.smoothness)
        parts = own_parts(mask, carried > 0.5, looks.familiarity, view.window, extent)
        radius = extent.radius / float(view.window.step.mean())
        self.mask = one_body(parts, looks.by_key + given, radius)
        self.shed = parts & ~self.mask

    def take_shed(self, other: "Outline") -> None:
        """After `cut`: take the body that has come loose from another, and its window too."""
        self.view, self.log_odds, self._gain = other.view, other.log_odds, other._gain
        self.mask, self.shed = other.shed, np.zeros_like(other.shed)
        self._usual = self.mask.astype(np.float32)
        other.shed, self._learns_looks = self.shed, False

    def learn(self, whole: Callable[[], Picture], extent: Extent) -> float:
        """Update the models to the settled mask, and return the confidence in it."""
        self._age += 1
        self._usual += (1 - OUTLINE.keep) * (self.mask - self._usual)
        if self._learns_looks:
            self._appearance.learn(self.mask, trust=extent.visible**2)
        if self._age % SEARCH.interval == 0:
            self._teach_search(whole, extent)
        return expected_overlap(self.log_odds, self.mask)

    def _teach_search(self, whole: Callable[[], Picture], extent: Extent) -> None:
        if self._search is not None and extent.visible > WELL_SEEN:
            inside = whole().window.resample(self.mask.astype(np.float32), self.view.window)
            self._search.learn(whole(), inside, extent)

    def _view(self, moment: Moment, extent: Extent) -> View:
        return View(moment, extent.window(moment.image, self._samples), extent.shift)
