"""On a real GPU, against the CPU's answers. These tests are skipped where there is none."""

import pytest
import torch
from tiny import RECORDS, VARIANTS, by_heart, new_pipeline, triplets
from torch.testing import assert_close
from transformers import TrainerCallback

import spectral_absa as absa

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

TASKS = "aspects", "triplets"


def scores(answers):
    return [mention["score"] for mentions in answers for mention in mentions]


@pytest.mark.parametrize(("task", "settings"), VARIANTS)
def test_the_loss_and_its_gradients_are_those_of_the_cpu(task, settings, roberta):
    pipeline = new_pipeline(task, roberta, **settings)
    model, tokenizer = pipeline.model.eval(), pipeline.tokenizer
    batch = absa.AbsaCollator(tokenizer)(
        list(absa.encode_dataset(RECORDS, tokenizer, model.config))
    )

    def on(device):
        with torch.backends.cudnn.flags(enabled=False):  # its LSTM has gradients only in training
            loss = model.to(device)(**{name: x.to(device) for name, x in batch.items()}).loss
            return loss, torch.autograd.grad(loss, [*model.parameters()], materialize_grads=True)

    assert_close(on("cuda"), on("cpu"), check_device=False, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    "options", [{}, {"dtype": "bfloat16"}, {"dtype": "float16"}, {"device_map": "auto"}], ids=str
)
def test_a_model_takes_the_gpu_and_answers_as_on_the_cpu(task, options, trained):
    pipeline = absa.load(trained(task), **options)
    found, expected = pipeline(RECORDS), absa.load(trained(task), device="cpu")(RECORDS)
    assert pipeline.model.device.type == "cuda"
    assert list(map(triplets, found)) == list(map(triplets, expected))
    assert scores(found) == pytest.approx(scores(expected), abs=0.02)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    "settings", [{}, {"bf16": True}, {"fp16": True}, {"lora_rank": 4}], ids=str
)
def test_a_model_that_is_trained_on_the_gpu_answers_on_the_cpu(task, settings, roberta, tmp_path):
    settings = by_heart(task) | settings | {"save_steps": 60}
    absa.train(task, RECORDS, tmp_path, encoder=roberta, dev=RECORDS, settings=settings)
    assert "1 x cuda" in (tmp_path / "README.md").read_text()
    found = absa.load(tmp_path, device="cpu")(RECORDS[0])
    assert [(aspect, label) for aspect, _, label in triplets(found)] == [
        ("pizza", "positive"),
        ("waiter", "negative"),
    ]


@pytest.mark.parametrize("task", TASKS)
def test_a_resumed_run_ends_with_the_same_weights(task, trained, tmp_path):
    class Interrupt(TrainerCallback):
        def on_step_end(self, args, state, control, **_):
            if state.global_step == 5:
                raise KeyboardInterrupt

    def run(name, *callbacks):
        options = {"model": trained(task), "settings": {"max_steps": 8, "save_steps": 4}}
        absa.train(task, RECORDS, tmp_path / name, **options, callbacks=callbacks)
        return absa.load_model(tmp_path / name)[0].state_dict()

    with pytest.raises(KeyboardInterrupt):
        run("cut", Interrupt())
    assert_close(run("cut"), run("whole"), atol=1e-3, rtol=0)
