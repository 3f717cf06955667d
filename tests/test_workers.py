import threading
import time

import pytest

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
