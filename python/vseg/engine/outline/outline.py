"""One object, followed in a window that moves and scales with it."""

import numpy as np

from vseg._core.labelling import graph_cut
from vseg.arrays import Field, Mask
from vseg.engine.extent import Extent
from vseg.engine.fields import expected_overlap, median, sigmoid
from vseg.engine.moment import Moment
from vseg.engine.outline.appearance import NEAR_BINS, Appearance, Consensus
from vseg.engine.outline.motion import Motion
from vseg.engine.outline.parts import one_body, own_parts
from vseg.engine.outline.reference import Reference
from vseg.engine.outline.search import Search
from vseg.engine.view import Picture, View
from vseg.engine.window import Window

# Log-odds, tuned on DAVIS. Earlier masks count little, or their mistakes would never be undone.
BIAS, CARRIED_WEIGHT, USUAL_WEIGHT, GAIN_WEIGHT = -0.3, 0.1, 0.2, 0.9
OWN_WEIGHT, CONSENSUS_WEIGHT, FINAL_BIAS = 0.65, 0.33, 0.1
USUAL_KEEP, GAIN_KEEP = 0.8, 0.82  # Per frame.
HALF_ROUND_TRIP = 1.5  # Samples of forward-backward error at which flow is half reliable.
SMOOTHNESS = 2.5  # Log-odds for each sample of outline.

BENEFIT_OF_DOUBT = 1.5  # Log-odds of familiarity below 0 at which a carried sample counts half.
WELL_SEEN = 0.7  # The visible share above which a mask may teach the search.


class Track:
    """In each frame, call `seek`, settle `mask` with the other objects, then call `learn`."""

    def __init__(self, moment: Moment, mask: Mask, whole: Picture, samples: float) -> None:
        self._samples = samples
        self.extent = Extent(Window.whole(moment.image, (mask.shape[0], mask.shape[1])), mask)
        self.view = view = self._view(moment)
        self.mask = view.window.cut_mask(mask)
        self.extent.velocity = median(view.sides[-1].flow, self.mask) * view.window.step
        self._appearance = Appearance(view, self.extent.position(view.window), self.mask, whole)
        self._reference = Reference(moment.image, view, self.mask, self.extent)
        self._motion, self._consensus = Motion(), Consensus(NEAR_BINS)
        self.log_odds: Field = np.zeros(self.mask.shape, np.float32)
        self._usual = self.mask.astype(np.float32)
        """The recent masks, averaged along the flow."""
        self._gain = np.zeros_like(self._usual)
        """`MotionCues.gain`, likewise."""
        self._search = Search()
        self.study(whole)

    def study(self, whole: Picture) -> None:
        """Learn how the object stands out in the whole of the frame that was seen last."""
        if self.extent.visible > WELL_SEEN:
            inside = whole.window.resample(self.mask.astype(np.float32), self.view.window)
            self._search.learn(whole, inside, self.extent)

    def search(self, whole: Picture, others: list[Extent]) -> None:
        """Before `seek`: go to where the object shows in the next frame, if it does."""
        offset = self._search.offset(whole, self.extent, others)
        if offset is not None:
            self.extent.velocity = np.zeros(2)
            self.extent.move(offset)

    def seek(self, moment: Moment) -> None:
        """Find the object in the next frame."""
        last = self.view.window
        self.extent.move(self.extent.velocity)
        self.view = view = self._view(moment)
        back, position = view.sides[0], self.extent.position(view.window)

        last_mask = self.mask.astype(np.float32)
        history = [last_mask, self._usual, self._gain]
        carried, self._usual, past_gain = view.window.pull(history, last, back.flow)
        (covered,) = view.window.pull([last_mask], last, back.background)
        reliable = 1 / (1 + np.square(back.round_trip_error() / HALF_ROUND_TRIP))

        looks = self._appearance.judge(view, position)
        matched = self._reference.log_odds(view, self.extent)
        belief = carried * sigmoid(2 * (looks.familiarity + BENEFIT_OF_DOUBT))
        motion = self._motion.cues(view, belief, 1 - self._usual, reliable, covered)
        self._gain = motion.gain + GAIN_KEEP * reliable * (past_gain - motion.gain)
        log_odds = (
            BIAS
            + looks.log_odds
            + motion.log_odds
            + matched
            + GAIN_WEIGHT * self._gain
            + CARRIED_WEIGHT * reliable * (2 * carried - 1)
            + USUAL_WEIGHT * (2 * self._usual - 1)
        )
        agreed = self._consensus.log_odds([*view.colour, *position], sigmoid(log_odds))
        self.log_odds = OWN_WEIGHT * log_odds + CONSENSUS_WEIGHT * agreed + FINAL_BIAS
        mask = graph_cut(self.log_odds, view.lab, SMOOTHNESS)
        parts = own_parts(mask, carried > 0.5, looks.familiarity, view.window, self.extent)
        radius = self.extent.radius / float(view.window.step.mean())
        self.mask = one_body(parts, looks.by_key + matched, radius)

    def learn(self) -> float:
        """Update the models to the settled mask, and return the confidence in it."""
        window = self.view.window
        velocity = median(self.view.sides[-1].flow, self.mask) * window.step
        self.extent.observe(window, self.mask, velocity)
        self._usual += (1 - USUAL_KEEP) * (self.mask - self._usual)
        self._appearance.learn(self.mask, trust=self.extent.visible**2)
        return expected_overlap(self.log_odds, self.mask)

    def _view(self, moment: Moment) -> View:
        return View(moment, self.extent.window(moment.image, self._samples), self.extent.velocity)
