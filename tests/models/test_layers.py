import itertools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from spectral_absa import SpectralAspectConfig
from spectral_absa.decoding.triplets import decode_triplets
from spectral_absa.models.pair_table.gru import TableGRU
from spectral_absa.models.pair_table.targets import encode_triplets
from spectral_absa.models.spectral.frequency import FixedBand, FrequencySelector, filter_matrix
from spectral_absa.models.spectral.graph import GraphLayer


@pytest.mark.parametrize("length", [100, 25])
def test_filter_equals_fft_with_its_gradients(length):
    torch.manual_seed(0)
    sizes = torch.tensor([1, 17, length, length + 1, 260])
    x = torch.randn(len(sizes), 260, 3, requires_grad=True)
    keep = torch.rand(length // 2 + 1, requires_grad=True)
    filtered = filter_matrix(keep, torch.arange(260) < sizes[:, None], length) @ x

    for row, n in enumerate(sizes.tolist()):
        period = -(-n // length) * length
        bins = (torch.fft.rfftfreq(period, dtype=torch.double) * length + 0.500001).long()
        spectrum = torch.fft.rfft(x[row, :n], period, dim=0)
        expected = torch.fft.irfft(
            keep[bins.clamp(max=length // 2), None] * spectrum, period, dim=0
        )
        assert_close(filtered[row, :n], expected[:n])
        probe = torch.randn(n, 3)
        ours, theirs = (
            torch.autograd.grad(y[:n], [x, keep], probe, retain_graph=True)
            for y in (filtered[row], expected)
        )
        assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("band", "bins"),
    [
        ("low", (0, 4)),
        ("mid-low", (4, 8)),
        ("mid-high", (8, 25)),
        ("high", (25, 51)),
        ([8, 11], (8, 11)),
    ],
)
def test_bands_are_the_papers(band, bins):
    keep = FixedBand(51, SpectralAspectConfig(band=band).band_bins)("cpu")
    assert keep.nonzero().flatten().tolist() == list(range(*bins))


def test_selector_draws_hard_masks_anneals_and_is_fixed_in_evaluation():
    torch.manual_seed(0)
    selector = FrequencySelector(51, 8, threshold=0.8, anneal_steps=4)
    selector.reset_own_parameters()
    assert selector.temperature == 1
    masks = [selector("cpu") for _ in range(5)]
    assert set(torch.cat(masks).round(decimals=5).tolist()) == {0, 1}
    masks[0].sum().backward()
    assert selector.components.grad.any()

    resumed = FrequencySelector(51, 8, threshold=0.8, anneal_steps=4).eval()
    resumed.load_state_dict(selector.state_dict())
    assert resumed.temperature == pytest.approx(0.05)
    assert torch.equal(resumed("cpu").bool(), resumed.logits().softmax(-1)[:, 1] > 0.8)


@pytest.mark.parametrize("metric", ["attention", "kernel", "cosine"])
def test_graph_layer_follows_its_formulas(metric):
    torch.manual_seed(0)
    layer = GraphLayer(6, 4, metric)
    for weight in layer.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    padded, phi = torch.randn(1, 7, 6), torch.randn(1, 7, 7) * (torch.arange(7) < 5)
    states, graph = layer(padded, torch.arange(7)[None] < 5, phi)

    h, m = padded[0, :5], layer.metric
    score = {
        "attention": lambda q, k: q @ k / 2,
        "kernel": lambda q, k: (
            -(((q - k) @ m.transform).norm() ** 2) / 2 / m.log_width.exp() ** 2
        ).exp()[0],
        "cosine": lambda q, k: torch.cosine_similarity(q * m.weight, k * m.weight, dim=0),
    }[metric]
    queries, keys = phi[0, :5, :5] @ layer.query(h), phi[0, :5, :5] @ layer.key(h)
    a = torch.tensor([[score(q, k).item() for k in keys] for q in queries]).softmax(1)
    a.fill_diagonal_(1)
    assert_close(graph[0, :5, :5], a)
    assert_close(states[0, :5], (layer.convolution(a @ h) / (a.sum(1, keepdim=True) + 1)).relu())


def scan_by_double_loop(gru, x, below, direction):
    n, h = len(x), gru.width
    down, right = [(1, 1), (-1, -1), (1, -1), (-1, 1)][direction]
    zero, cells = x.new_zeros(h), {}
    for i in range(n)[::down]:
        for j in range(n)[::right]:
            p = [cells.get((i - down, j), zero), cells.get((i, j - right), zero)]
            if below is not None:
                p.append(below[i, j, direction * h : (direction + 1) * h])
            wx = (x[i, j] @ gru.input_weight[direction] + gru.bias[direction, 0]).split(h)
            vp = (torch.cat(p) @ gru.state_weight[direction]).split(h)
            r, z = (wx[0] + vp[0]).sigmoid(), (wx[1] + vp[1]).sigmoid()
            c = (wx[2] + r * vp[2]).tanh()
            weights = [(wx[3 + k] + vp[3 + k]).exp() for k in range(len(p))]
            past = sum(w * state for w, state in zip(weights, p, strict=True)) / sum(weights)
            cells[i, j] = z * past + (1 - z) * c
    return torch.stack([cells[key] for key in itertools.product(range(n), repeat=2)]).view(n, n, h)


@pytest.mark.parametrize("stacked", [False, True])
@pytest.mark.parametrize("directions", [1, 2, 4])
def test_gru_equals_a_double_loop_with_its_gradients(directions, stacked):
    torch.manual_seed(0)
    gru, sizes = TableGRU(8, directions, stacked).double(), [5, 1, 3]
    for weight in gru.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    x, below = (torch.randn(3, 5, 5, 8, dtype=torch.double, requires_grad=True) for _ in "xb")
    real = torch.arange(5) < torch.tensor(sizes)[:, None]
    ours = gru(x, real[:, :, None] & real[:, None], below if stacked else None)

    expected = torch.zeros_like(ours)
    for row, n in enumerate(sizes):
        scans = [
            scan_by_double_loop(gru, x[row, :n, :n], below[row] if stacked else None, direction)
            for direction in range(directions)
        ]
        expected[row, :n, :n] = torch.cat(scans, -1)
    assert_close(ours, expected)
    inputs, probe = [x, *gru.parameters(), *[below] * stacked], torch.randn_like(ours)
    assert_close(*(torch.autograd.grad(y, inputs, probe) for y in (ours, expected)))


@given(st.data())
def test_decoding_undoes_encoding(data):
    cuts = sorted(data.draw(st.sets(st.integers(0, 14), min_size=3)))
    spans = data.draw(st.permutations(list(itertools.pairwise(cuts))))
    pairs = itertools.product(spans[::3], spans[1::3])
    rows = [(*a, *o, data.draw(st.integers(0, 2))) for a, o in pairs if data.draw(st.booleans())]
    tags, table = encode_triplets(rows, 14)
    decoded = decode_triplets(tags.tolist(), torch.nn.functional.one_hot(table, 4).float())
    assert sorted(decoded) == sorted((row, 1.0) for row in rows)


def test_a_rectangle_is_read_by_its_mean():
    table = torch.zeros(3, 3, 3)
    table[0, 2], table[1, 2] = torch.tensor([0.6, 0.4, 0.0]), torch.tensor([0.0, 0.8, 0.2])
    assert decode_triplets([1, 2, 3], table) == [((0, 2, 2, 3, 0), pytest.approx(0.6))]
