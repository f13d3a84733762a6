"""On a local Ray with two workers, bound to loopback and with usage reports off."""

import ipaddress
import pickle
import runpy
import sys
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import psutil
import pyarrow.parquet
import pytest
from tiny import TEXTS, read_lines, triplets, write_jsonl

import spectral_absa as absa
from spectral_absa.jobs import cluster

MANY = [f"{TEXTS[i % 5]} {'So. ' * (i % 7)}" for i in range(200)]


@pytest.fixture(scope="module")
def ray(trained):
    trained("triplets"), trained("aspects")
    with absa.ray_session(cpus=2):
        import ray.data

        yield ray


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(cluster, "CHUNK", 8)


def assert_same(records, expected):
    """Equal, but for the last digits of the scores, which follow the batch."""
    found, wanted = (
        [m.pop("score") for r in side for m in r["mentions"]] for side in (records, expected)
    )
    assert wanted
    assert records == expected
    assert found == pytest.approx(wanted, abs=1e-4)


def test_ray_stays_on_this_computer(ray):
    family = psutil.Process().children(recursive=True)
    ports = [c.laddr for p in family for c in p.net_connections() if c.status == "LISTEN"]
    assert ports
    assert all(ipaddress.ip_address(p.ip.removeprefix("::ffff:")).is_loopback for p in ports)
    [reporter] = [p for p in family if "--modules-to-load=UsageStatsHead" in p.cmdline()]
    assert reporter.environ()["RAY_USAGE_STATS_ENABLED"] == "0"
    assert Path(reporter.environ()["HOME"], "ray_bootstrap_config.yaml").exists()


def test_the_records_and_key_points_of_one_process_also_after_a_worker_is_killed(
    ray, trained, cli, tmp_path, monkeypatch
):
    rows = [{"id": number, "text": text} for number, text in enumerate(MANY * 4)]
    rows[3]["text"], rows[50]["text"], rows[70]["text"] = None, ["no text"], "cut \ud83d"
    arguments = "analyze", write_jsonl(tmp_path / "in.jsonl", rows), "--model", trained("triplets")
    arguments += "--topics", "auto"
    assert cli(*arguments, "-o", "local.jsonl").status == 0
    expected, killed = read_lines((tmp_path / "local.jsonl").read_text()), []
    assert any(m["topic"] and m["key_point"] for row in expected for m in row["mentions"])

    def run_and_kill(*args, run=cluster.records_on_ray, **kwargs):
        for record in run(*args, **kwargs):
            if not killed:
                family = psutil.Process().children(recursive=True)
                killed.append(next(p for p in family if "JsonWorker" in " ".join(p.cmdline())))
                killed[0].kill()
            yield record

    monkeypatch.setattr("spectral_absa.jobs.workflow.records_on_ray", run_and_kill)
    result = cli(*arguments, "--engine", "ray", "--workers", 2, "-o", "out.jsonl")
    assert (result.status, len(killed)) == (0, 1), result.err
    assert_same(read_lines((tmp_path / "out.jsonl").read_text()), expected)


def test_a_data_set_from_parquet_to_parquet(ray, trained, tmp_path):
    rows = [{"id": i, "body": TEXTS[0], "aspects": ["waiter"], "error": "mine"} for i in range(30)]
    rows[0]["aspects"], rows[1]["aspects"] = ["soup"], []
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "in.parquet")
    dataset = ray.data.read_parquet(str(tmp_path / "in.parquet"))
    with pytest.raises(ValueError, match="no column 'text'"):
        absa.analyze_dataset(dataset, trained("aspects"))
    with pytest.raises(ValueError, match="2 CPUs, which can't run 3 workers"):
        absa.analyze_dataset(dataset, trained("aspects"), column="body", workers=3)

    done = absa.analyze_dataset(dataset, trained("aspects"), column="body")
    done.write_parquet(str(tmp_path / "out"))
    failed, silent, *rest = pyarrow.parquet.read_table(tmp_path / "out").sort_by("id").to_pylist()
    assert "'soup' is not in the text" in failed["error"]
    assert (silent["mentions"], silent["error"], "mine" in silent.values()) == ([], None, True)
    assert [triplets(row["mentions"]) for row in rest] == [[("waiter", None, "negative")]] * 28


@pytest.fixture
def plan(trained, monkeypatch):
    """What `analyze_dataset` asks of Ray on nodes with so many CPUs. No Ray runs."""

    def asked(cpus, **options):
        nodes = [{"Alive": True, "Resources": {"CPU": float(x)} if x else {}} for x in cpus]
        monkeypatch.setattr(
            "ray.nodes", lambda: [*nodes, {"Alive": False, "Resources": {"CPU": 9}}]
        )
        monkeypatch.setattr("ray.cluster_resources", lambda: {"CPU": float(sum(cpus))})
        dataset = SimpleNamespace(columns=lambda: ["text"], map_batches=lambda _, **asked: asked)
        return absa.analyze_dataset(dataset, trained("aspects"), **options)

    return asked


@pytest.mark.parametrize("cpus", [[1], [2], [1, 1], [2, 2], [3, 3], [0, 4, 4], [1, 2, 8]], ids=str)
def test_wherever_the_workers_go_one_node_has_a_cpu_left_to_read(plan, cpus):
    for workers in {sum(cpus), sum(cpus) - 1} - {0}:
        share = plan(cpus, workers=workers)["num_cpus"]
        placements = (x for x in product(range(workers + 1), repeat=len(cpus)) if sum(x) == workers)
        left = [[own - n * share for own, n in zip(cpus, x, strict=True)] for x in placements]
        possible = [free for free in left if min(free) >= 0]
        assert possible
        assert all(max(free) >= 1 for free in possible)
        assert share == 1 or workers == sum(cpus)


def test_workers_get_the_topics_and_not_the_path_of_their_file(plan, tmp_path):
    (file := tmp_path / "topics.toml").write_text('[Lifts.key_points."The lift is slow"]')
    sent = pickle.dumps(plan([2], topics=file)["fn_constructor_args"])
    file.unlink()
    topics = cluster.ColumnWorker(*pickle.loads(sent)).analyzer.topics
    assert [point.title for point in topics.key_points] == ["The lift is slow"]


def test_ray_client_is_refused_and_the_way_that_works_is_named(plan, trained, cli, monkeypatch):
    monkeypatch.setattr("ray.is_initialized", lambda: False)
    monkeypatch.setattr("ray.init", lambda *_, **__: pytest.fail("it tried to connect"))
    arguments = "analyze", "-", "--model", trained("triplets"), "--engine", "ray"
    refused = cli(*arguments, "--ray-address", "ray://head:10001", stdin=b"text\nFine tea.\n")
    assert "ray://head:10001: Ray Data doesn't work" in refused.error
    monkeypatch.setenv("RAY_ADDRESS", "ray://head:10001")
    with pytest.raises(ValueError, match="ray job submit"), absa.ray_session():
        pass
    monkeypatch.setattr("ray.util.client.ray.is_connected", lambda: True)
    with pytest.raises(ValueError, match="ray job submit"):
        plan([2])


def test_refusals(cli, monkeypatch):
    assert "need --engine ray" in cli("analyze", "-", "--workers", 2).error
    assert "is for files" in cli("analyze", "--text", "Hi", "--engine", "ray").error
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ImportError, match=r"the extra \[ray\]"), absa.ray_session():
        pass


def test_the_example_without_ray(trained, tmp_path, monkeypatch):
    source = write_jsonl(tmp_path / "in.jsonl", [{"text": text} for text in TEXTS[::-1]])
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path)
    monkeypatch.setattr(sys, "argv", ["", trained("triplets"), str(source), f"{source}.parquet"])
    runpy.run_path(Path(__file__).parents[2] / "examples/with_datasets.py")
    expected = absa.load(trained("triplets")).records(TEXTS[::-1])
    assert_same(pyarrow.parquet.read_table(f"{source}.parquet").to_pylist(), list(expected))


def test_a_cluster_with_no_worker_yet_is_asked_for_some(ray, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "ray.autoscaler.sdk.request_resources", lambda bundles: asked.append(bundles)
    )
    monkeypatch.setattr(ray, "cluster_resources", lambda: {"CPU": 4} if asked else {})
    assert (cluster._slots("CPU", 2), asked) == (4, [[{"CPU": 1}] * 2, []])
