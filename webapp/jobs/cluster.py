"""Running jobs on a Ray cluster. Every node needs Relmark installed, and the home at the same path."""

# Ray evaluates the annotations of a function that it sends, and PairVectors is only imported for type checks.
from __future__ import annotations

import logging
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.corpus import Pair
from core.errors import RelmarkError
from webapp.home import DATABASE_URL_NAME, base_in

if TYPE_CHECKING:
    from core.zeroshot.vectors import PairVectors

ADDRESS_VARIABLE = "RELMARK_RAY_ADDRESS"
PAIRS_PER_SHARD = 1000
_ATTEMPTS = 3
_MAX_TRAINING_CORES = 8
_log = logging.getLogger(__name__)


def is_used() -> bool:
    if os.environ.get(ADDRESS_VARIABLE) and not find_spec("ray"):
        raise RelmarkError(f"{ADDRESS_VARIABLE} is set, but Ray is not installed. Install Relmark's extra `ray`.")
    return bool(os.environ.get(ADDRESS_VARIABLE))


@cache
def _ray() -> Any:
    import ray

    address = os.environ[ADDRESS_VARIABLE]
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, ignore_reinit_error=True)
    except (OSError, RuntimeError, ValueError) as error:
        raise RelmarkError(f"The Ray cluster at {address} can't be reached: {error}") from error
    return ray


def run(job: Callable[..., None], home_path: Path, *arguments: object) -> None:
    """On a node with a GPU, if the cluster has one. If the node dies, the job starts again on another."""
    ray = _ray()
    task, losses = ray.remote(max_retries=0)(_with_home), 0
    while losses < _ATTEMPTS:
        needs = _needs()
        outcome = task.options(**needs).remote(socket.gethostname(), job, home_path, *arguments)
        # Ray would wait for ever for a GPU whose node has died.
        while not ray.wait([outcome], timeout=1)[0]:
            if any(amount > _most(resource) for resource, amount in needs.items()):
                ray.cancel(outcome, force=True)
        try:
            ray.get(outcome)
            return
        except ray.exceptions.RayTaskError as error:
            raise RelmarkError(f"The job failed on the Ray cluster: {error.cause}") from error
        except ray.exceptions.RayError:
            losses += 1
    raise RelmarkError(f"The job was lost on the Ray cluster {_ATTEMPTS} times.")


def _most(resource: str) -> float:
    """On any one living node."""
    name = {"num_cpus": "CPU", "num_gpus": "GPU"}[resource]
    return max(float(node["Resources"].get(name, 0)) for node in _ray().nodes() if node["Alive"])


def _needs() -> dict[str, float]:
    return (
        {"num_gpus": 1, "num_cpus": 0}
        if _most("num_gpus")
        else {"num_cpus": min(_most("num_cpus"), _MAX_TRAINING_CORES)}
    )


def _with_home(asking_host: str, job: Callable[..., None], home_path: Path, *arguments: object) -> None:
    # SQLite's WAL needs shared memory, and would be corrupted from another machine.
    if socket.gethostname() != asking_host and not (home_path / DATABASE_URL_NAME).exists():
        raise RelmarkError(f"Other machines need PostgreSQL, and the shared home at {home_path}.")
    job(home_path, *arguments)


class Shards:
    """Pairs that are being encoded on the cluster. Nothing waits for them."""

    def __init__(self, home_path: Path, profile: str | None) -> None:
        self._base = home_path, profile
        self._task = _ray().remote(num_cpus=1)(_encode)
        self._out: dict[Any, list[int]] = {}

    @property
    def keys(self) -> list[int]:
        return [key for keys in self._out.values() for key in keys]

    def room(self) -> int:
        """Two shards a core, so that none idles between calls."""
        return 2 * int(_ray().cluster_resources().get("CPU", 0)) - len(self._out)

    def send(self, keys: list[int], pairs: Sequence[Pair]) -> None:
        self._out[self._task.remote(*self._base, pairs)] = keys

    def finished(self) -> Iterator[tuple[list[int], PairVectors]]:
        ray = _ray()
        for shard in ray.wait(list(self._out), num_returns=len(self._out), timeout=0)[0] if self._out else ():
            keys = self._out.pop(shard)
            try:
                yield keys, ray.get(shard)
            except ray.exceptions.RayError as error:
                _log.error("A shard failed on the Ray cluster, and will be encoded again: %s", error)


def _encode(home_path: Path, profile: str | None, pairs: Sequence[Pair]) -> PairVectors:
    # Imported here, so that torch stays out of the web process.
    from core.zeroshot.loading import load_base
    from core.zeroshot.vectors import encode

    return encode(load_base(base_in(home_path, profile)), pairs)
