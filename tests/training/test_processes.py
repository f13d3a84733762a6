import json
import socket

import pytest
from tiny import RECORDS, SMALL_TABLE, VARIANTS, python, record, write_jsonl

import spectral_absa as absa

# One launch runs every command, since starting the processes is most of the time.
COMMANDS = """
import json, sys
from spectral_absa.cli import main
sys.exit(any(map(main, json.load(open(sys.argv[1])))))
"""
LOOPBACK = {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1), "CUDA_VISIBLE_DEVICES": ""}
TASKS = "aspects", "triplets", "aesc"
DISPUTED = [*RECORDS[:2], record(RECORDS[2]["text"], ("battery life", "average", "negative"))]
"""The trained models get one of these wrong."""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_two_processes_train_every_variant_and_score_as_one_does(encoders, trained, tmp_path):
    data = str(write_jsonl(tmp_path / "data.jsonl", RECORDS))
    runs = [(task, "roberta", settings) for task, settings in VARIANTS]
    runs += [
        ("aspects", "xlnet", {"gradient_accumulation_steps": 2}),
        ("triplets", "bert", {"lora_rank": 2}),
    ]
    commands = []
    for number, (task, family, settings) in enumerate(runs):
        settings = {**({} if task == "aspects" else SMALL_TABLE), **settings}
        settings |= {
            "max_steps": 3,
            "per_device_train_batch_size": 2,
            "per_device_eval_batch_size": 2,
        }
        model = str(tmp_path / str(number))
        train = [
            "train",
            "--task",
            task,
            "--train",
            data,
            "--dev",
            data,
            "--encoder",
            encoders(family),
        ]
        commands.append([*train, "-o", model, *(f"--set={k}={v}" for k, v in settings.items())])
    disputed = str(write_jsonl(tmp_path / "disputed.jsonl", DISPUTED))
    commands += [
        ["evaluate", "--model", str(trained(x)), "--data", disputed, "--json"] for x in TASKS
    ]
    (tmp_path / "commands.json").write_text(json.dumps(commands))
    (tmp_path / "run.py").write_text(COMMANDS)

    addresses = "--master_addr=127.0.0.1", "--local_addr=127.0.0.1", f"--master_port={free_port()}"
    launch = "-m", "torch.distributed.run", "--nproc_per_node=2", *addresses
    done = python(*launch, tmp_path / "run.py", tmp_path / "commands.json", env=LOOPBACK)
    scores = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    for task, together in zip(TASKS, scores, strict=True):
        alone = absa.evaluate_pipeline(absa.load(trained(task)), DISPUTED)
        assert together == pytest.approx(alone)
        assert 0 < min(alone.values()) < 1
    for number in range(len(runs)):
        assert "for 3 steps" in (card := (tmp_path / f"{number}/README.md").read_text())
        assert "on 2 x cpu" in card


def test_accelerate_launch(trained, tmp_path):
    data = str(write_jsonl(tmp_path / "data.jsonl", DISPUTED))
    train = ["train", "--train", data, "--model", str(trained("aspects")), "--set=save_strategy=no"]
    train += ["--set=max_steps=40", "--set=head_learning_rate=1e-2"]
    (tmp_path / "commands.json").write_text(json.dumps([[*train, "-o", str(tmp_path / "m")]]))
    (tmp_path / "run.py").write_text(COMMANDS)
    # --multi_gpu is what makes accelerate start several processes, on CPUs too.
    launch = "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes=2"
    address = "--main_process_ip=127.0.0.1", f"--main_process_port={free_port()}"
    python(*launch, *address, tmp_path / "run.py", tmp_path / "commands.json", env=LOOPBACK)
    assert "on 2 x cpu" in (tmp_path / "m/README.md").read_text()
    assert absa.evaluate_pipeline(absa.load(tmp_path / "m"), DISPUTED)["accuracy"] == 1
