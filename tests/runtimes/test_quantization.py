import pytest
import torch
from torch import nn

from spectral_absa.runtimes.onnx_runtime import OnnxRuntime
from spectral_absa.runtimes.quantization import quantize


@pytest.mark.parametrize(("outlier", "is_fixed"), [(1, True), (300, False)])
def test_a_scale_is_fixed_only_where_no_token_is_an_outlier(outlier, is_fixed, tmp_path):
    torch.manual_seed(0)
    layers = nn.Sequential(nn.Linear(32, 64, bias=is_fixed)).eval()
    tokens = torch.randn(1, 200, 32)
    tokens[..., 3] += 10  # an outlier channel
    tokens[:, 0] *= outlier
    expected = layers(tokens).detach()

    quantize(layers, lambda: layers(tokens))
    file, names = tmp_path / "model.onnx", {"input_names": ["x"], "output_names": ["y"]}
    torch.onnx.export(layers.eval(), (tokens,), file, verbose=False, **names)
    [found] = OnnxRuntime(file, 1).map(dict, [{"x": tokens.numpy()}])
    errors = torch.from_numpy(found["y"]) - expected
    assert layers[0].is_even == is_fixed
    assert (errors.norm(dim=-1) / expected.norm(dim=-1)).max() < 0.05


def test_the_weights_do_not_depend_on_the_number_of_threads():
    def quantized(threads):
        torch.manual_seed(0)
        layers = nn.Sequential(nn.Linear(3072, 768), nn.Linear(768, 768))
        torch.set_num_threads(threads)
        quantize(layers, lambda: layers(torch.randn(20, 3072)))
        assert torch.get_num_threads() == threads
        return layers.state_dict()

    usual = torch.get_num_threads()
    torch.testing.assert_close(quantized(usual + 1), quantized(usual), rtol=0, atol=0)
