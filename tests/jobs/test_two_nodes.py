"""On a Ray cluster of two nodes, both on loopback. It is slow, so it runs only on request."""

import os
from concurrent.futures import Future
from threading import Thread

import pyarrow.parquet
import pytest
from tiny import TEXTS

import spectral_absa as absa
from spectral_absa.jobs.local_ray import _kept_local

pytestmark = pytest.mark.skipif(
    not os.environ.get("SPECTRAL_ABSA_SLOW_TESTS"), reason="set SPECTRAL_ABSA_SLOW_TESTS=1"
)
PATIENCE = 300


@pytest.fixture
def ray():
    with _kept_local():
        import ray.data
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        try:
            for cpus in 2, 1:
                cluster.add_node(
                    num_cpus=cpus, node_ip_address="127.0.0.1", include_dashboard=False
                )
            with absa.ray_session(cluster.address):
                yield ray
        finally:
            cluster.shutdown()


def in_time(work):
    done = Future()

    def run():
        try:
            done.set_result(work())
        except Exception as error:
            done.set_exception(error)

    Thread(target=run, daemon=True).start()
    return done.result(PATIENCE)


def test_workers_on_every_cpu_leave_room_to_read_and_write(trained, ray, tmp_path):
    texts, topics = TEXTS * 20, tmp_path / "topics.toml"
    topics.write_text('[Food]\n[Staff.key_points."The waiter was rude"]')
    expected = absa.load(trained("triplets"), topics=topics)(texts)
    rows = {"id": range(len(texts)), "text": texts}
    pyarrow.parquet.write_table(pyarrow.table(rows), tmp_path / "in.parquet")

    dataset = ray.data.read_parquet(str(tmp_path / "in.parquet"))
    analysed = absa.analyze_dataset(dataset, trained("triplets"), topics=topics)
    topics.unlink()  # another machine wouldn't have it
    in_time(lambda: analysed.write_parquet(str(tmp_path / "out")))

    found = pyarrow.parquet.read_table(tmp_path / "out").sort_by("id")["mentions"].to_pylist()
    ours, theirs = (
        [[(m["topic"], m["key_point"]) for m in x] for x in y] for y in (found, expected)
    )
    assert ours == theirs
    assert ours[0] == [("Food", None), ("Staff", "The waiter was rude")]
