"""One object's mask, cut in a window that moves and scales with it."""

from collections.abc import Callable, Sequence

import numpy as np

from vseg._core.labelling import graph_cut
from vseg.arrays import Field, Mask
from vseg.engine.extent import Extent
from vseg.engine.fields import expected_overlap, sigmoid
from vseg.engine.moment import Moment
from vseg.engine.outline.appearance import NEAR_BINS, Appearance, Consensus, Looks
from vseg.engine.outline.motion import Motion
from vseg.engine.outline.parts import one_body, own_parts
from vseg.engine.outline.reference import Reference
from vseg.engine.outline.search import Search
from vseg.engine.view import Picture, View

# Log-odds, tuned on DAVIS. Earlier masks count little, or their mistakes would never be undone.
BIAS, CARRIED_WEIGHT, USUAL_WEIGHT, GAIN_WEIGHT = -0.3, 0.1, 0.2, 0.9
OWN_WEIGHT, CONSENSUS_WEIGHT, FINAL_BIAS = 0.65, 0.33, 0.1
USUAL_KEEP, GAIN_KEEP = 0.8, 0.82  # Per frame.
HALF_ROUND_TRIP = 1.5  # Samples of forward-backward error at which flow is half reliable.
SMOOTHNESS = 2.5  # Log-odds for each sample of outline.

BENEFIT_OF_DOUBT = 1.5  # Log-odds of familiarity below 0 at which a carried sample counts half.
WELL_SEEN = 0.7  # The visible share above which a mask may teach the search.
STUDY_INTERVAL, SEARCH_INTERVAL = 6, 2  # Frames between looks at the whole frame.


class Outline:
    """In each frame: `redetect` and `cut`, settle `mask` with the other objects, then `learn`."""

    def __init__(
        self,
        moment: Moment,
        mask: Mask,
        extent: Extent,
        whole: Picture,
        samples: float,
        *,
        match_key: bool = True,
        search: bool = True,
        own_looks: bool = True,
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
            own_looks: Learn its looks. If not, `cut` must be given them.
        """
        self._samples, self._age = samples, 0
        self.view = view = self._view(moment, extent)
        self.mask = view.window.cut_mask(mask)
        self.log_odds: Field = np.zeros(self.mask.shape, np.float32)
        position = extent.position(view.window)
        self._appearance = Appearance(view, position, self.mask, whole) if own_looks else None
        self._reference = Reference(moment.image, view, self.mask, extent) if match_key else None
        self.shed = np.zeros_like(self.mask)
        """A body that was cut out with it, but has come loose."""
        self._motion, self._consensus = Motion(), Consensus(NEAR_BINS)
        self._usual = self.mask.astype(np.float32)
        """The recent masks, averaged along the flow."""
        self._gain = np.zeros_like(self._usual)
        """`MotionCues.gain`, likewise."""
        self._search = Search() if search else None
        self._teach_search(lambda: whole, extent)

    def redetect(self, whole: Callable[[], Picture], extent: Extent, all: Sequence[Extent]) -> None:
        """Move a lost object to where it shows in the frame, if it does."""
        if self._search is not None and extent.lost and self._age % SEARCH_INTERVAL:
            offset = self._search.offset(whole(), extent, [each for each in all if not each.lost])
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
        reliable = 1 / (1 + np.square(back.round_trip_error() / HALF_ROUND_TRIP))

        if self._appearance is not None:
            looks = self._appearance.judge(view, position)
        else:
            assert appearance is not None
            looks = Looks.of(view.from_working(appearance))
        given = np.zeros_like(carried) if prior is None else view.from_working(prior)
        if self._reference is not None:
            given += self._reference.log_odds(view, extent)
        belief = carried * sigmoid(2 * (looks.familiarity + BENEFIT_OF_DOUBT))
        motion = self._motion.cues(view, belief, 1 - self._usual, reliable, covered)
        self._gain = motion.gain + GAIN_KEEP * reliable * (past_gain - motion.gain)
        log_odds = (
            BIAS
            + looks.log_odds
            + motion.log_odds
            + given
            + GAIN_WEIGHT * self._gain
            + CARRIED_WEIGHT * reliable * (2 * carried - 1)
            + USUAL_WEIGHT * (2 * self._usual - 1)
        )
        agreed = self._consensus.log_odds([*view.colour, *position], sigmoid(log_odds))
        self.log_odds = OWN_WEIGHT * log_odds + CONSENSUS_WEIGHT * agreed + FINAL_BIAS
        mask = graph_cut(self.log_odds, view.lab, SMOOTHNESS)
        parts = own_parts(mask, carried > 0.5, looks.familiarity, view.window, extent)
        radius = extent.radius / float(view.window.step.mean())
        self.mask = one_body(parts, looks.by_key + given, radius)
        self.shed = parts & ~self.mask

    def learn(self, whole: Callable[[], Picture], extent: Extent) -> float:
        """Update the models to the settled mask, and return the confidence in it."""
        self._age += 1
        self._usual += (1 - USUAL_KEEP) * (self.mask - self._usual)
        if self._appearance is not None:
            self._appearance.learn(self.mask, trust=extent.visible**2)
        if self._age % STUDY_INTERVAL == 0:
            self._teach_search(whole, extent)
        return expected_overlap(self.log_odds, self.mask)

    def _teach_search(self, whole: Callable[[], Picture], extent: Extent) -> None:
        if self._search is not None and extent.visible > WELL_SEEN:
            inside = whole().window.resample(self.mask.astype(np.float32), self.view.window)
            self._search.learn(whole(), inside, extent)

    def _view(self, moment: Moment, extent: Extent) -> View:
        return View(moment, extent.window(moment.image, self._samples), extent.shift)
