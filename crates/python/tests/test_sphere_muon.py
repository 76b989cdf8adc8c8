import copy
import io

import numpy as np
import pytest
import spectral_sphere
import torch
from spectral_sphere.torch import SphereMuon


def parameters(*shapes, dtype=torch.float64):
    generator = torch.Generator().manual_seed(0)
    return [torch.nn.Parameter(torch.randn(shape, generator=generator).to(dtype)) for shape in shapes]


def take_steps(optimizer, seeds):
    for seed in seeds:
        generator = torch.Generator().manual_seed(100 + seed)
        for group in optimizer.param_groups:
            for parameter in group["params"]:
                parameter.grad = torch.randn(parameter.shape, generator=generator).to(parameter.dtype)
        optimizer.step()


def norm(parameter):
    return torch.linalg.matrix_norm(parameter.detach().flatten(1).double(), 2).item()


def test_training_lowers_the_loss_and_holds_every_radius():
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Conv2d(2, 6, 3), torch.nn.Tanh(), torch.nn.Flatten(), torch.nn.Linear(24, 3))
    inputs, labels = torch.randn(32, 2, 4, 4), torch.randint(3, (32,))
    optimizer = SphereMuon([{"params": [model[0].weight]}, {"params": [model[3].weight], "radius": 4}], lr=0.05)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.05, total_steps=60)

    def closure():
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(inputs), labels)
        loss.backward()
        return loss

    losses = []
    for _ in range(60):
        losses.append(optimizer.step(closure).item())
        scheduler.step()
        assert (norm(model[0].weight), norm(model[3].weight)) == pytest.approx((1, 4), rel=1e-5)
    assert losses[-1] < losses[1] / 2


def test_two_steps_equal_the_formula_at_the_scheduled_rate():
    (parameter,) = parameters((5, 8))
    optimizer = SphereMuon([parameter], lr=0.1, momentum=0.5, nesterov=False, accuracy="exact")
    scheduler = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)
    weights, buffer = parameter.detach().numpy().copy(), 0
    for seed, rate in enumerate([0.1, 0.05]):
        take_steps(optimizer, [seed])
        scheduler.step()
        buffer = 0.5 * buffer + parameter.grad.numpy()
        weights = spectral_sphere.step(weights, buffer, rate).weights
    np.testing.assert_allclose(parameter.detach(), weights, atol=1e-12)


def test_a_stack_moves_as_its_matrices_and_a_convolution_as_its_flattening():
    (start,), gradient = parameters((3, 4, 2)), torch.arange(24.0).double().sin().reshape(3, 4, 2)

    def stepped(weights, gradient, **settings):
        parameter = torch.nn.Parameter(weights.detach().clone())
        optimizer = SphereMuon([parameter], radius="mup", **settings)
        for scale in (1, -3):
            parameter.grad = scale * gradient
            optimizer.step()
        return parameter.detach()

    apart = torch.stack([stepped(*pair) for pair in zip(start, gradient, strict=True)])
    torch.testing.assert_close(stepped(start, gradient, three_d="stack"), apart)
    flat = stepped(start.flatten(1), gradient.flatten(1))
    torch.testing.assert_close(stepped(start, gradient, three_d="conv").flatten(1), flat)


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.bfloat16])
@pytest.mark.parametrize("sphere", ["spectral", "frobenius"])
def test_saved_state_resumes_bit_for_bit(dtype, sphere):
    original = parameters((6, 9), (4, 2, 3, 3), (2, 5, 3), (150, 140), dtype=dtype)
    optimizer = SphereMuon(original, lr=0.1, three_d="stack", sphere=sphere)
    take_steps(optimizer, range(3))
    file = io.BytesIO()
    torch.save(optimizer.state_dict(), file)
    file.seek(0)
    copies = copy.deepcopy(original)
    resumed = SphereMuon(copies, lr=7, three_d="conv")
    resumed.load_state_dict(torch.load(file, weights_only=True))
    for each in (optimizer, resumed):
        take_steps(each, range(3, 6))
    assert all(torch.equal(*pair) for pair in zip(original, copies, strict=True))


def test_version_one_state_still_loads_and_other_state_is_refused():
    column = torch.tensor([[1.0], [0.0]], dtype=torch.float64)
    buffer = torch.tensor([[0.0, 2], [2, 4]], dtype=torch.float64)
    group = {"lr": 0.1, "momentum": 0.5, "nesterov": False, "radius": 1.0, "three_d": None, "accuracy": "exact"}
    group |= {"backend": "faer", "threads": None, "state_version": 1, "params": [0]}
    state = {"momentum_buffer": buffer, "top": [[column, column, 1.0, 2.0]], "radius": [1.0]}
    saved = {"state": {0: state}, "param_groups": [group]}
    parameter = torch.nn.Parameter(torch.diag(torch.tensor([1, 0.5])))
    optimizer = SphereMuon([parameter])
    optimizer.load_state_dict(saved)
    parameter.grad = torch.zeros(2, 2)
    optimizer.step()
    expected = np.array([[1, -0.05], [-0.05, 0.425]])
    np.testing.assert_allclose(parameter.detach(), expected / np.linalg.norm(expected, 2), atol=1e-7)
    for other in (
        {**saved, "param_groups": [{**group, "state_version": 2}]},
        torch.optim.SGD([parameter]).state_dict(),
    ):
        with pytest.raises(ValueError, match="state of version 1"):
            optimizer.load_state_dict(other)


def test_a_bad_gradient_in_a_later_group_changes_nothing():
    first, second = parameters((4, 3), (3, 4))
    optimizer = SphereMuon([{"params": [("up", first)]}, {"params": [("down", second)]}])
    take_steps(optimizer, [0])
    before = copy.deepcopy([first.detach(), second.detach(), optimizer.state_dict()["state"]])
    second.grad[1, 2] = torch.inf
    with pytest.raises(ValueError, match=r"down: entry \[1, 2\] of the gradient"):
        optimizer.step()
    torch.testing.assert_close([first, second, optimizer.state_dict()["state"]], before, rtol=0, atol=0)


def test_a_parameter_without_a_gradient_is_left_alone():
    frozen, moving = parameters((4, 3), (4, 3))
    before, moving.grad = frozen.detach().clone(), torch.ones_like(moving).to_sparse()
    SphereMuon([frozen, moving]).step()
    assert torch.equal(frozen, before)
    assert norm(moving) == pytest.approx(1)


@pytest.mark.parametrize(
    ("shape", "settings", "message"),
    [
        ((5,), {}, "not a matrix; give it to another optimizer"),
        ((2, 3, 4), {}, "three_d"),
        ((2, 2), {"three_d": "both"}, "three_d"),
        ((2, 2), {"lr": -1}, "learning rate"),
        ((2, 2), {"momentum": 1}, "momentum"),
        ((2, 2), {"radius": 0}, "radius"),
        ((2, 2), {"weight_decay": 0.1}, "weight decay"),
    ],
)
def test_an_unsuitable_group_is_refused_and_not_added(shape, settings, message):
    optimizer = SphereMuon(parameters((2, 2)))
    with pytest.raises(ValueError, match=message):
        optimizer.add_param_group({"params": parameters(shape), **settings})
    assert len(optimizer.param_groups) == 1


def test_a_kept_radius_does_not_wander_with_the_rounding_of_bfloat16():
    generator = torch.Generator().manual_seed(0)
    parameter = torch.nn.Parameter(torch.randn(4, 3, generator=generator).bfloat16())
    start = torch.linalg.matrix_norm(parameter.double(), 2).item()
    optimizer = SphereMuon([parameter], radius="keep")
    for _ in range(1000):
        parameter.grad = torch.randn(4, 3, generator=generator).bfloat16()
        optimizer.step()
        assert torch.linalg.matrix_norm(parameter.double(), 2).item() == pytest.approx(start, rel=2**-8)


def test_load_hooks_see_the_state():
    optimizer = SphereMuon(parameters((4, 3)))
    take_steps(optimizer, [0])
    seen = []
    optimizer.register_load_state_dict_pre_hook(lambda _, saved: seen.append(len(saved["state"])))
    optimizer.register_load_state_dict_post_hook(lambda loaded: seen.append(len(loaded.state)))
    optimizer.load_state_dict(optimizer.state_dict())
    assert seen == [1, 1]
