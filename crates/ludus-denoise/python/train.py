"""Trains the built-in denoiser. `cargo xtask train-denoiser` runs this, with `muon.py` on the path."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import torch
from muon import Muon
from torch import Tensor
from torch.nn import functional

from unet import Unet, light_of
from views import Views

# Keeps the gradients of half floats from underflowing.
LOSS_SCALE = 8192.0
WARM_UP_STEPS = 300


def loss_of(level: Tensor, target: Tensor, inside: Tensor) -> Tensor:
    """The targets have noise of their own, which is independent of the inputs'.

    Lehtinen et al. 2018, "Noise2Noise: Learning Image Restoration without Clean Data".
    """
    error = (level - target) * inside
    root = (error.square().mean((1, 2, 3)) + 1e-8).sqrt()
    edges = error.diff(dim=2).abs().mean((1, 2, 3)) + error.diff(dim=3).abs().mean((1, 2, 3))
    # Errors of the level favour the median, which is darker than the mean where there are fireflies.
    light, wanted = (functional.avg_pool2d(light_of(it * inside), 8) for it in (level, target))
    energy = ((light - wanted).abs() / (light.detach() + wanted + 0.05)).mean((1, 2, 3))
    losses = 0.5 * error.abs().mean((1, 2, 3)) + root + 0.15 * edges + 0.04 * energy
    # A clean picture has small errors, and they matter nearly as much.
    return (losses / (losses.detach() + 0.001).sqrt()).mean()


def captured(step: Callable[[], None]) -> Callable[[], None]:
    """The same step as a CUDA graph, since Python would take longer to launch its kernels than they take to run."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(stream)
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("views", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--seconds", type=float, default=350)
    parser.add_argument("--batch", type=int, default=24)
    parser.add_argument("--rate", type=float, default=5e-4, help="Adam's, for the biases and the outer layers")
    parser.add_argument("--gain", type=float, default=8, help="Muon's rate over Adam's")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    is_cuda = torch.cuda.is_available()
    device = "cuda" if is_cuda else "cpu"
    views, network = Views(options.views, device), Unet().to(device)
    rate, total = torch.zeros((), device=device), torch.zeros((), device=device)
    hidden = [layer.weight for layer in network.layers.values() if layer.is_plain]
    others = [it for it in network.parameters() if all(it is not matrix for matrix in hidden)]
    muon = Muon(hidden, rate, options.gain, 0.02)
    adam = torch.optim.Adam(others, rate, (0.9, 0.99), capturable=is_cuda, fused=is_cuda)

    def loss_on(uniform: Tensor, normal: Tensor) -> Tensor:
        inputs, target, inside = views.batch(uniform, normal)
        return loss_of(network(inputs), target, inside)

    compiled = torch.compile(loss_on, dynamic=False) if is_cuda else loss_on

    def step() -> None:
        network.zero_grad()
        loss = compiled(*views.draw(options.batch))
        (LOSS_SCALE * loss).backward()
        for parameter in network.parameters():
            parameter.grad = parameter.grad.nan_to_num(0, 0, 0).contiguous()
        torch.nn.utils.clip_grad_norm_(network.parameters(), LOSS_SCALE)
        muon.step()
        adam.step()
        total.add_(loss.detach())

    run = captured(step) if is_cuda else step
    print(f"{len(views.images)} views, of which {int(views.is_converged.sum())} have converged", flush=True)
    start, steps, reported = time.monotonic(), 0, (0.0, 0)
    while (share := (time.monotonic() - start) / options.seconds) < 1:
        rate.fill_(options.rate * min(1, (steps + 10) / WARM_UP_STEPS) * min(1, (1 - share) / 0.8))
        for _ in range(10):
            run()
        steps, sum_so_far = steps + 10, float(total)
        if share > reported[0] + 0.05:
            print(f"{share:4.0%}  step {steps}  loss {sum_so_far / (steps - reported[1]):.5f}", flush=True)
            total.zero_()
            reported = share, steps
    network.save(options.output)
    print(f"{steps} steps")


if __name__ == "__main__":
    main()
