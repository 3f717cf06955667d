"""Tell whether an input is still the one that a run was made from."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from vseg.arrays import Pixels
from vseg.io.source import Source

# Saved runs depend on these numbers: changing one needs a new run format.
BUDGET = 16 << 20  # Bytes to read in all. A larger input is sampled, so that it starts at once.
BLOCK = 4096  # Bytes.
MIN_BLOCKS = 3  # For each file, however many there are.


def fingerprint_files(source: Source) -> str:
    """A digest of the sizes and contents of the source's files, and not of their names or dates."""
    files: Sequence[Path] = source.files
    if len(files) > 1:
        files = files[source.first : None if source.last is None else source.last + 1]
    digest, blocks = hashlib.sha256(), max(MIN_BLOCKS, BUDGET // BLOCK // max(1, len(files)))
    for path in files:
        try:
            digest.update(_sample(path, blocks))
        except OSError:
            digest.update(b"unreadable")  # Reported when its frame is due.
    return digest.hexdigest()


def fingerprint_file(path: Path) -> str:
    """A digest of one file's size and contents."""
    return _sample(path, BUDGET // BLOCK).hex()


def fingerprint_image(image: Pixels) -> str:
    """A digest of one frame, for input that has no files."""
    return hashlib.sha256(image.tobytes()).hexdigest()


def _sample(path: Path, blocks: int) -> bytes:
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb", buffering=0) as file:
        if size <= blocks * BLOCK:
            digest.update(file.read())
        else:
            for block in range(blocks):
                file.seek((size - BLOCK) * block // (blocks - 1))
                digest.update(file.read(BLOCK))
    return digest.digest()
