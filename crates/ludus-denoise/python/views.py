"""Random batches from the file that the example `denoiser_views` writes."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from unet import inputs_of, level_of

SIDE, CROP, IMAGES = 160, 144, 12
TARGET, CLEANEST = 0, 7
# Each noisy image, with the albedo of its seed. The normal follows that.
NOISY = [(3, 1), (4, 1), (5, 1), (6, 1), (7, 1), (7, 1), (10, 8), (11, 8)]
# A view whose cleanest render is this near to its target has a target with no visible noise.
CONVERGED_ERROR = 0.025


class Views:
    def __init__(self, path: Path, device: str) -> None:
        self.images = torch.from_numpy(np.fromfile(path, "<f2")).to(device).view(-1, IMAGES, SIDE, SIDE, 3)
        target, cleanest = self.images[:, TARGET].float(), self.images[:, CLEANEST].float()
        self.is_converged = ((cleanest - target) / (target + 0.05)).square().mean((1, 2, 3)).sqrt() < CONVERGED_ERROR
        self.noisy = torch.tensor(NOISY, device=device)

    def draw(self, size: int) -> tuple[Tensor, ...]:
        """The random numbers that `batch` takes."""
        device = self.images.device
        return torch.rand(16, size, 1, 1, 1, device=device), torch.randn(4, size, 3, device=device)

    def batch(self, uniform: Tensor, normal: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The inputs, the target's level, and which pixels lie inside the picture."""

        def below(number: int, end: int) -> Tensor:
            return (uniform[number, :, 0] * end).long().clamp_max(end - 1)

        view, (noisy, albedo) = below(0, len(self.images)), self.noisy[below(1, len(NOISY))].unbind(-1)
        steps = torch.arange(CROP, device=view.device)
        rows, columns = steps.view(1, -1, 1), steps.view(1, 1, -1)
        y = below(2, SIDE - CROP + 1) + torch.where(below(3, 2) == 1, CROP - 1 - rows, rows)
        x = below(4, SIDE - CROP + 1) + torch.where(below(5, 2) == 1, CROP - 1 - columns, columns)
        y, x = torch.where(below(6, 2) == 1, x, y), torch.where(below(6, 2) == 1, y, x)
        # The channels are shuffled: turned by `first`, and reversed or not.
        first, stride = below(7, 3).unsqueeze(1), 1 + below(8, 2).unsqueeze(1)
        channels = (first + stride * torch.arange(3, device=view.device).view(1, 3, 1, 1)) % 3

        def crop(image: Tensor | int) -> Tensor:
            pixel = ((view * IMAGES + image) * SIDE + y) * SIDE + x
            return self.images.view(-1)[3 * pixel.unsqueeze(1) + channels].float()

        gains = torch.exp2(1.4 * normal[0, :, :1] + 0.25 * normal[1]).view(-1, 3, 1, 1)
        light, target = crop(noisy) * gains, crop(TARGET) * gains
        # A converged target also stands for a converged picture, which must pass through.
        fades = self.is_converged[view].unsqueeze(1) & (uniform[9] < 0.2)
        light = torch.where(fades, target + uniform[10] ** 3 * (light - target), light)
        # Normals are mirrored in a random plane, or only have their axes turned over. Some pictures have no guides.
        plane = torch.nn.functional.normalize(normal[2], dim=1).view(-1, 3, 1, 1)
        normals = crop(albedo + 1) * normal[3].sign().view(-1, 3, 1, 1)
        normals = normals - 2 * (uniform[11] < 0.4) * plane * (plane * normals).sum(1, keepdim=True)
        has_guides = uniform[12] > 0.04
        # Some end short of a multiple of 16 pixels, and are padded with zeros.
        height, width = (CROP - (below(number, 48) - 32).clamp_min(0) for number in (13, 14))
        inside = ((rows < height) & (columns < width)).unsqueeze(1).float()
        return inputs_of(light, crop(albedo) * has_guides, normals * has_guides) * inside, level_of(target), inside
