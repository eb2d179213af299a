"""When a cancelled job's process is killed, and when it is worth waiting for."""

import pytest

from deaf_job import deaf
from groundtree.explorer.shell import jobs
from groundtree.explorer.shell.jobs import Job, Pool


@pytest.fixture
def pool(qapp, monkeypatch):
    monkeypatch.setattr(jobs, "_GRACE_MS", 20)
    yield (pool := Pool(1))
    pool.close()


def test_a_worker_outlives_a_model_s_first_use_but_not_a_later_stall(pool, qtbot):
    def survives(model, seconds):
        job = pool.submit(Job("", deaf, seconds, inspects=model))
        process = pool.lanes[0].worker.process
        job.cancel()
        qtbot.waitUntil(lambda: job.is_over, timeout=30_000)
        return process.is_alive()

    assert survives("one", 0)
    assert survives("another", 0.3)
    assert not survives("another", 60)
