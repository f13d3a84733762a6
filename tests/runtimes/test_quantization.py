import pytest
import torch
from torch import nn

from spectral_absa.runtimes.quantization import quantize
from spectral_absa.runtimes.runner import Runner


@pytest.mark.parametrize(("loudest", "is_fixed"), [(1, True), (300, False)])
def test_a_scale_is_fixed_only_where_tokens_are_equally_loud(loudest, is_fixed, tmp_path):
    torch.manual_seed(0)
    layers = nn.Sequential(nn.Linear(32, 64, bias=is_fixed)).eval()
    tokens = torch.randn(1, 200, 32)
    tokens[..., 3] += 10  # a loud channel
    tokens[:, 0] *= loudest
    expected = layers(tokens).detach()

    quantize(layers, lambda: layers(tokens))
    graph, names = tmp_path / "model.onnx", {"input_names": ["x"], "output_names": ["y"]}
    torch.onnx.export(layers.eval(), (tokens,), graph, verbose=False, **names)
    [found] = Runner(graph, 1)(dict, [{"x": tokens}])
    errors = torch.from_numpy(found["y"]) - expected
    assert (layers[0].step is not None) == is_fixed
    assert (errors.norm(dim=-1) / expected.norm(dim=-1)).max() < 0.05
