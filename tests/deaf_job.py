"""A job that cannot hear a request to stop. A worker must be able to import it by name."""

import time

from groundtree.engine.events import Note


def deaf(seconds):
    time.sleep(seconds)
    yield Note("awake")
