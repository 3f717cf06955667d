"""The work on one of many recordings, and the record of it from which a stopped scan goes on."""

import hashlib
import json
import pickle
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import vseg
from vseg.batch.jobs import Job, Outcome
from vseg.detectors import Detector, load_detector
from vseg.detectors.options import detector_name
from vseg.errors import VsegError
from vseg.io import atomic_path, open_source
from vseg.io.video import VideoClip
from vseg.scanning.options import EventOptions
from vseg.scanning.recording import RecordingScan
from vseg.scanning.timeline import Event

RESULT_FILE, RESULT_VERSION = "result.json", 1

T = TypeVar("T")

_pretrained = lru_cache(maxsize=1)(load_detector)  # Once for all of a worker's recordings.


@dataclass(frozen=True, slots=True)
class Scanned(Outcome):
    """With an `error`, one that is done has found its recording damaged."""

    events: tuple[Event, ...] = ()


def scan_job(
    job: Job,
    options: EventOptions,
    reading: Mapping[str, Any],
    stopped: Callable[[], bool] = lambda: False,
    threads: int | None = None,
) -> Scanned:
    """`reading` is for `open_source`. Any clips go to the job's folder."""

    def watch(frames: Iterable[T]) -> Iterator[T]:
        for frame in frames:
            if stopped():
                raise VsegError("interrupted")
            yield frame

    try:
        options = replace(options, threads=threads)
        has_times = reading["fps"] is not None and open_source(job.input).clip.has_times
        source = open_source(job.input, **{**reading, "fps": None} if has_times else reading)
        recording = RecordingScan.of_source(source, options, _detector(options), watch)
        if isinstance(stop := recording.find(), KeyboardInterrupt):
            raise stop
        if recording.found and not options.scan_only:
            shutil.rmtree(job.out, ignore_errors=True)  # What an interrupted job left.
            recording.cut(job.out)
    except (VsegError, OSError) as error:
        return Scanned(job, "failed", error=str(error))
    except Exception as error:  # The other recordings go on.
        return Scanned(job, "failed", error=f"{type(error).__name__}: {error}")
    events = tuple(recording.found)
    if stop is not None:
        return Scanned(job, "failed", error=str(stop), events=events)
    damage = source.clip.damage.messages if isinstance(source.clip, VideoClip) else []
    return Scanned(job, "done", error="; ".join(damage) or None, events=events)


def job_name(path: Path, settings: bytes) -> str:
    """It changes with the recording and the `settings`, so that no stale result is taken up."""
    facts: list[object] = [vseg.__version__, RESULT_VERSION, str(path), settings]
    with suppress(OSError):  # The job says what is wrong.
        for each in sorted(path.iterdir()) if path.is_dir() else [path]:
            facts += [each.stat().st_size, each.stat().st_mtime_ns]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def digest_of(options: EventOptions, reading: Mapping[str, Any]) -> bytes:
    """Of all that decides a recording's events and clips."""
    values = {each.name: getattr(options, each.name) for each in fields(options)}
    values |= {"threads": None, "device": None, "timeout": None, **reading}
    try:
        return hashlib.sha256(pickle.dumps(values)).digest()
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise VsegError(
            "many recordings are scanned in other processes, which cannot be given a lambda or a "
            f"local function; define the detector at the top of a module ({error})"
        ) from error


def keep(outcome: Scanned) -> None:
    result = {"error": outcome.error, "events": [asdict(each) for each in outcome.events]}
    with atomic_path(outcome.job.out / RESULT_FILE) as partial:
        partial.write_text(json.dumps(result), "ascii")


def kept(job: Job) -> Scanned | None:
    with suppress(OSError, ValueError):
        result = json.loads((job.out / RESULT_FILE).read_bytes())
        events = tuple(Event(**each) for each in result["events"])
        return Scanned(job, "skipped", error=result["error"], events=events)
    return None


def _detector(options: EventOptions) -> Detector | None:
    if options.detect is None or callable(options.detector):
        return options.load_detector()
    model = detector_name(options.detector)
    return _pretrained(str(options.detect), model, device=options.device, threads=options.threads)
