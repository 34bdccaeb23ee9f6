"""Hands a run's jobs to a `concurrent.futures.Executor`, such as a Dask cluster's."""

import importlib
from concurrent.futures import Executor, Future, wait

from xpcheck import _native


def run_job(job: str) -> str:
    """Performs one job. Executors pickle this function by its name."""
    return _native.run_job(job)


class Job:
    """A job under way."""

    def __init__(self, future: Future[str]) -> None:
        self._future = future

    def wait(self, seconds: float) -> str | None:
        """The result, or None if there is none yet. Raises if the job was lost."""
        wait([self._future], timeout=seconds)
        return self._future.result() if self._future.done() else None

    def cancel(self) -> None:
        """Gives the job up, unless it is done."""
        self._future.cancel()


class Jobs:
    """The jobs of one run on an executor that belongs to the caller."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def submit(self, job: str) -> Job:
        """Starts a job."""
        return Job(self._executor.submit(run_job, job))

    def close(self) -> None:
        """Ends the run. The executor stays open."""


class Cluster(Jobs):
    """The jobs of one run on the Dask cluster at an address."""

    def __init__(self, address: str) -> None:
        try:
            distributed = importlib.import_module("distributed")
        except ImportError as error:
            raise ImportError(f"{error}; run `pip install distributed`") from error
        self._client = distributed.Client(address, set_as_default=False)
        # Impure, so that a job that failed is run again and not looked up.
        super().__init__(self._client.get_executor(pure=False))

    def close(self) -> None:
        """Disconnects. The cluster goes on."""
        self._client.close()
