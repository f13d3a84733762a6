import pytest
import torch
from tiny import RECORDS, TEXTS, new_pipeline, record, triplets, write_jsonl

import spectral_absa as absa
from spectral_absa.data.records import Checked
from spectral_absa.pipelines.analyzer import Analyzer
from spectral_absa.training import distillation

QUICK = {"max_steps": 120, "learning_rate": 3e-3, "head_learning_rate": 1e-2, "head_dropout": 0}
QUICK |= {"save_strategy": "no", "logging_strategy": "no", "freeze_embeddings": False}


@pytest.fixture
def student_data(monkeypatch):
    """What a student would be trained on."""
    given = []
    monkeypatch.setattr(distillation, "train", lambda _, data, *__, **___: given.extend(data) or {})
    return given


@pytest.mark.parametrize("task", ["aspects", "triplets"])
def test_a_student_of_another_family_learns_from_bare_text(task, trained, encoders, cli, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    settings = QUICK | ({"sequence_size": 32, "max_steps": 200} if task == "triplets" else {})
    result = cli(
        *("distill", "--model", trained(task), "--texts", "texts.txt", "-o", "student"),
        *("--encoder", encoders("bert"), "--finder", trained("triplets")),
        *(f"--set={key}={value}" for key, value in settings.items()),
    )
    assert result.status == 0, result.err
    student, teacher = absa.load("student"), absa.load(trained(task))
    assert student.model.config.get_text_config().model_type == "bert"
    assert [*map(triplets, student(RECORDS))] == [*map(triplets, teacher(RECORDS))]
    assert all(student(RECORDS[:4]))
    assert "model-labelled" in (tmp_path / "student/README.md").read_text()
    assert not list(tmp_path.glob("student/*.progress"))


def test_a_trained_student_goes_on_from_its_weights_and_keeps_its_shape(trained, cli, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    model = trained("triplets")
    arguments = "distill", "--model", model, "--student", model, "--texts", "texts.txt", "-o", "out"
    assert "either --encoder" in cli(*arguments, "--encoder", "other").error
    result = cli(*arguments, "--set=max_steps=1")
    assert result.status == 0, result.err
    before, after = absa.load(model), absa.load("out")
    assert after.model.config.table_size == before.model.config.table_size
    assert [*map(triplets, after(TEXTS))] == [*map(triplets, before(TEXTS))]
    assert all(after(TEXTS[:4]))


def test_given_labels_win_and_dev_stays_unseen(trained, student_data, tmp_path, caplog):
    gold = record(TEXTS[0], ("pizza", "great", "neutral"))
    texts = [TEXTS[0], TEXTS[1].upper(), TEXTS[2], TEXTS[2], " "]
    absa.distill(trained("triplets"), texts, tmp_path, data=[gold], dev=RECORDS[1:2])
    assert [triplets(row["mentions"]) for row in student_data] == [
        [("pizza", "great", "neutral")],
        [("battery life", "average", "neutral")],
    ]
    assert "Left out 4 texts" in caplog.text


def test_rows_may_name_their_aspects(trained, student_data, cli, tmp_path):
    rows = [{"text": TEXTS[0], "aspects": "waiter"}, {"text": TEXTS[2]}]
    arguments = "--model", trained("aspects"), "--finder", trained("triplets"), "-o", "student"
    cli("distill", "--texts", write_jsonl(tmp_path / "in.jsonl", rows), *arguments)
    assert [triplets(row["mentions"]) for row in student_data] == [
        [("waiter", None, "negative")],
        [("battery life", None, "neutral")],
    ]
    rows[0]["aspects"] = "soup"
    error = cli("distill", "--texts", write_jsonl(tmp_path / "in.jsonl", rows), *arguments).error
    assert "'soup' is not in the text" in error


def test_a_run_that_was_cut_short_keeps_the_teachers_labels(trained, student_data, tmp_path):
    teacher = trained("triplets")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distillation, "train", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            absa.distill(teacher, TEXTS, tmp_path)
        patch.undo()
        patch.setattr(Analyzer, "records", None)  # the teacher isn't asked again
        absa.distill(teacher, TEXTS, tmp_path)
    assert [len(row["mentions"]) for row in student_data] == [2, 2, 1, 3, 0]


@pytest.mark.parametrize("task", ["aspects", "triplets"])
def test_the_loss_is_least_where_a_student_gives_the_teacher_probabilities(
    task, roberta, student_data, tmp_path
):
    kinds = {"implicit_aspects": True, "implied_opinions": True} if task == "triplets" else {}
    teacher = new_pipeline(task, roberta, **kinds)
    model, tokenizer = teacher.model.eval(), teacher.tokenizer
    teacher.save_pretrained(tmp_path / "teacher")
    distilled = (
        ["logits"] if task == "aspects" else ["tag_logits", "implicit_logits", "sentence_logits"]
    )

    def steepest(**options):
        student_data.clear()
        texts = [{"text": TEXTS[0], "aspects": ["pizza"]}]
        absa.distill(tmp_path / "teacher", texts, tmp_path / "student", **options)
        rows = absa.encode_dataset(Checked(student_data), tokenizer, model.config)
        output = model(**absa.AbsaCollator(tokenizer)(list(rows)))
        slopes = torch.autograd.grad(output.loss, [output[name] for name in distilled])
        return max(slope.abs().max() for slope in slopes)

    assert steepest() < 0.001 < 0.02 < steepest(probabilities=False)
