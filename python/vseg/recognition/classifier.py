"""Which class a crop shows. Only training needs scikit-learn."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vseg.errors import VsegError
from vseg.progress import tracked
from vseg.recognition.classes import BACKGROUND
from vseg.recognition.crops import ObjectCrop
from vseg.recognition.features import Projection, Vectors
from vseg.recognition.signatures import ATOMS, signature
from vseg.workers import Workers

TRAINING_FEATURES = 10_000
"""For the dictionary, as in the thesis."""
SPARSITY = 0.4
"""The weight of the codes' L1 norm while the dictionary is learned."""
PENALTY = 3.0
"""The SVM's C."""


def require_scikit_learn() -> None:
    if find_spec("sklearn") is None:
        raise VsegError("learning needs the learn extra: pip install scikit-learn")


def import_scikit_learn() -> None:
    """It takes a second or two, which other work can fill."""
    import_module("sklearn.decomposition")
    import_module("sklearn.svm")


@dataclass(frozen=True, slots=True, eq=False)
class Classifier:
    """A linear SVM, which always chooses a class, and a gallery that tells if the choice fits."""

    atoms: Vectors
    weights: Vectors
    """One row for each class, in the order of their labels."""
    biases: NDArray[np.float32]
    gallery: NDArray[np.uint8]
    """The signatures that the classes were learned from, times 255."""
    gallery_labels: NDArray[np.uint8]

    @classmethod
    def train(
        cls,
        crops: Sequence[ObjectCrop],
        labels: NDArray[np.uint8],
        projection: Projection,
        workers: Workers,
    ) -> Self:
        """Every class needs a crop. Those of the background count against all of them."""
        from sklearn.exceptions import ConvergenceWarning

        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            sample = _sample_features(crops, projection, workers)
            # The dictionary takes only one thread, so the others describe the crops meanwhile.
            described = [workers.submit(each.features, projection) for each in crops]
            atoms = _learn_atoms(sample)
            pairs = zip(crops, map(workers.result, described), strict=True)
            coded = workers.map(lambda pair: signature(*pair, atoms), pairs)
            signatures = np.array(list(tracked(coded, "describe", len(crops))))
            weights, biases = _learn_margins(signatures, labels)
        objects = labels != BACKGROUND
        gallery = np.round(255 * signatures[objects]).astype(np.uint8)
        return cls(atoms, weights, biases, gallery, labels[objects])

    def score(self, crop: ObjectCrop, projection: Projection) -> Vectors:
        """Two rows by class: the SVM's margin, and the similarity to the nearest of its gallery."""
        seen = signature(crop, crop.features(projection), self.atoms)
        # Unlike `@`, einsum starts no threads.
        margins = np.einsum("ij,j", self.weights, seen) + self.biases
        similarity = np.zeros_like(margins)
        products = np.einsum("ij,j", self.gallery, seen) / 255
        np.maximum.at(similarity, self.gallery_labels - 1, products)
        return np.array([margins, similarity])

    def similarity(self, crop: ObjectCrop, projection: Projection, label: int) -> float:
        """One entry of `score`, at a fraction of its cost."""
        own = self.gallery[self.gallery_labels == label]
        seen = signature(crop, crop.features(projection), self.atoms)
        products = np.einsum("ij,j", own, seen) / 255
        return float(products.max(initial=0))


def _sample_features(
    crops: Sequence[ObjectCrop], projection: Projection, workers: Workers
) -> Vectors:
    random, count = np.random.default_rng(0), -(-TRAINING_FEATURES // len(crops))
    chosen = [(each.lab, random.choice(each.points, count)) for each in crops]
    described = workers.map(lambda each: projection.features(*each), chosen)
    return random.permutation(np.vstack(list(tracked(described, "dictionary", len(crops)))))


def _learn_atoms(features: Vectors) -> Vectors:
    from sklearn.decomposition import MiniBatchDictionaryLearning

    learner = MiniBatchDictionaryLearning(
        ATOMS,
        alpha=SPARSITY,
        max_iter=1,
        fit_algorithm="cd",
        dict_init=_unit_rows(features[:ATOMS]),
        transform_max_iter=20,
        random_state=0,
    )
    return _unit_rows(learner.fit(features).components_)


def _learn_margins(signatures: Vectors, labels: NDArray[np.uint8]) -> tuple[Vectors, Vectors]:
    """Each class against all other crops."""
    from scipy.sparse import csr_matrix
    from sklearn.svm import LinearSVC

    planes = np.zeros((labels.max(), signatures.shape[1] + 1), np.float32)
    sparse = csr_matrix(signatures, dtype=np.float64)
    # One class at a time, since Ctrl-C has to wait for a fit to end.
    for label, plane in enumerate(tracked(planes, "train", len(planes)), 1):
        if not (own := labels == label).all():
            svm = LinearSVC(C=PENALTY, dual=True, tol=1e-2, random_state=0).fit(sparse, own)
            plane[:] = np.append(svm.coef_, svm.intercept_)
    return planes[:, :-1], planes[:, -1]


def _unit_rows(rows: Vectors) -> Vectors:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.where(lengths > 0, lengths, 1), np.float32)
