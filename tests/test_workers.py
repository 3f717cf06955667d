import threading
import time

import pytest

from vseg import VsegError
from vseg.workers import Workers


@pytest.mark.parametrize("threads", [1, 2, 4])
def test_no_more_threads_work_than_asked_for(threads):
    def work():
        time.sleep(0.002)
        return threading.get_ident()

    with Workers(threads) as workers:
        tasks = [workers.submit(work) for _ in range(20)]
        assert len({workers.result(task) for task in tasks} | {threading.get_ident()}) <= threads


@pytest.mark.parametrize("threads", [1, 3])
def test_shared_work_is_done_once_and_on_all_threads(threads):
    done, together = [], threading.Barrier(threads)

    def work(item):
        if item < threads:
            together.wait(10)
        done.append(item)

    with Workers(threads) as workers:
        workers.share(work, range(30))
        assert sorted(done) == list(range(30))


@pytest.mark.parametrize("failing", [0, 1])
def test_shared_work_has_stopped_when_its_failure_arrives(failing):
    done, together = [], threading.Barrier(2)

    def work(item):
        together.wait(10)
        if item == failing:
            raise ValueError(item)
        time.sleep(0.02)
        done.append(item)

    with Workers(2) as workers:
        with pytest.raises(ValueError, match=str(failing)):
            workers.share(work, [0, 1])
        assert done == [1 - failing]


def test_a_failure_reaches_whoever_waits_for_it():
    with Workers(2) as workers:
        failing, fine = workers.submit(int, "x"), workers.submit(int, "7")
        assert workers.result(fine) == 7
        with pytest.raises(ValueError, match="invalid literal"):
            workers.result(failing)


def test_ctrl_c_in_a_task_stops_the_caller_and_releases_other_waiters():
    def interrupted():
        raise KeyboardInterrupt

    with Workers(1) as workers:
        first, second = workers.submit(interrupted), workers.submit(int, "7")
        with pytest.raises(KeyboardInterrupt):
            workers.result(second)
        assert first.outcome.done()


@pytest.mark.parametrize("threads", [1, 3])
def test_prefetched_items_keep_their_order(threads):
    with Workers(threads) as workers:
        assert list(workers.prefetched(iter([0, None, 2]))) == [0, None, 2]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_map_keeps_its_order_reads_little_ahead_and_delivers_up_to_bad_input(threads):
    taken, results = [], []

    def items():
        for item in range(20):
            taken.append(item)
            yield item
        raise VsegError("damaged")

    def work(item):
        time.sleep(0.003 * (item % 3 == 0))
        return -item

    with Workers(threads) as workers, pytest.raises(VsegError, match="damaged"):
        for result in workers.map(work, items()):
            results.append(result)
            assert len(taken) - len(results) < 2 * threads
    assert results == [-item for item in range(20)]


def test_the_work_of_a_map_has_stopped_when_its_failure_arrives():
    running = set()

    def work(item):
        running.add(item)
        time.sleep(0.02 if item else 0.005)
        running.remove(item)
        return 1 / item

    with Workers(3) as workers:
        with pytest.raises(ZeroDivisionError):
            list(workers.map(work, range(9)))
        assert not running


@pytest.mark.parametrize("threads", [1, 3])
def test_items_fetched_several_at_once_all_come_before_bad_input(threads):
    def items():
        yield from range(6)
        raise VsegError("damaged")

    delivered = []
    with Workers(threads) as workers, pytest.raises(VsegError, match="damaged"):
        delivered.extend(workers.prefetched(items(), at_once=4))
    assert delivered == list(range(6))
