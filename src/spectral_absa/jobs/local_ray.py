"""Joining a Ray cluster, or starting one that stays on this computer."""

import logging
import os
import site
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
from huggingface_hub.constants import HF_HOME

from ..errors import first_line, require_extra

NO_RAY_CLIENT = (
    "Ray Data doesn't work from outside the cluster, as through ray://; run this on one of its "
    "machines with the address 'auto', or send it there with 'ray job submit'"
)


@contextmanager
def ray_session(address: str | None = None, *, cpus: int | None = None) -> Iterator[None]:
    """Run Ray for the length of a `with` block, unless it is running already.

    Args:
        address: Of a cluster that this machine is part of, or "auto"; by default `RAY_ADDRESS`.
            Without one, Ray starts here, bound to loopback, with no dashboard and no usage reports.
        cpus: Of a local Ray. By default, all that this process may use.
    """
    require_extra("ray", "the Ray engine", "ray")
    address = address or os.environ.get("RAY_ADDRESS")
    is_running = "ray" in sys.modules and sys.modules["ray"].is_initialized()
    if address and "://" in address and not is_running:  # Ray takes any scheme for its client's
        raise ValueError(f"{address}: {NO_RAY_CLIENT}")
    with ExitStack() as stack:
        options: dict[str, Any] = {}
        if not address and not is_running:
            stack.enter_context(_kept_local())
            options = {"num_cpus": cpus or joblib.cpu_count(), "include_dashboard": False}
        import ray

        if not ray.is_initialized():
            try:
                ray.init(
                    address or "local", logging_level=logging.ERROR, log_to_driver=False, **options
                )
            except (ConnectionError, RuntimeError, ValueError) as error:
                cause = f"Ray at {address} can't be reached" if address else "Ray can't start"
                raise ConnectionError(f"{cause}: {first_line(error):.150}") from error
            stack.callback(ray.shutdown)
        refuse_ray_client()
        yield


def refuse_ray_client() -> None:
    """Raise if the caller has connected to a ray:// address itself."""
    import ray.util.client

    if ray.util.client.ray.is_connected():
        raise ValueError(NO_RAY_CLIENT)


@contextmanager
def _kept_local() -> Iterator[None]:
    """Even with usage reports off, Ray asks the clouds' metadata servers where it is, unless it
    finds a cluster's config in the home folder. So it gets a home that holds an empty one.
    """
    with TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        environment = {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on every system: loopback only
            "HF_HOME": HF_HOME,
            "PYTHONUSERBASE": site.getuserbase(),
            "HOME": home,
            "USERPROFILE": home,
        }
        before = {name: os.environ.get(name) for name in environment}
        os.environ.update(environment)
        from ray._private import ray_constants  # if imported already, it has read the environment

        was_cluster, ray_constants.ENABLE_RAY_CLUSTER = ray_constants.ENABLE_RAY_CLUSTER, False
        try:
            yield
        finally:
            ray_constants.ENABLE_RAY_CLUSTER = was_cluster
            for name, value in before.items():
                os.environ.pop(name, None)
                os.environ.update({} if value is None else {name: value})
