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


@contextmanager
def ray_session(address: str | None = None, *, cpus: int | None = None) -> Iterator[None]:
    """Run Ray for the length of a `with` block, unless it is running already.

    Args:
        address: Of a cluster; by default `RAY_ADDRESS`. Without one, Ray starts here, bound to
            loopback, with no dashboard and no usage reports.
        cpus: Of a local Ray. By default, all that this process may use.
    """
    require_extra("ray", "the Ray engine", "ray")
    address = address or os.environ.get("RAY_ADDRESS")
    with ExitStack() as stack:
        options: dict[str, Any] = {}
        if not address and not ("ray" in sys.modules and sys.modules["ray"].is_initialized()):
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
        yield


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
