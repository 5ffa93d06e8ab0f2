"""Holding the dashboard's jobs, so that no test depends on work being slow."""

import time

from rfviz.ui.jobs import Job


def held_while(is_held):
    """A `Job._listen` at which every job waits until it is let go, or stopped."""
    listen = Job._listen

    def waiting(job, step, share):
        listen(job, step, share)
        while is_held() and step != "Reading the file":  # which the page itself waits for
            time.sleep(0.02)
            listen(job, step, share)

    return waiting
