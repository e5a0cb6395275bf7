"""The built-in denoiser in PyTorch. `wgsl/pixels.wgsl` explains its ends, and `src/network.rs` its names."""

from __future__ import annotations

import struct
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

# The output channels of each layer, by level.
DOWN = [[32], [48, 48], [64, 64], [64], [64, 64]]
UP = [[32, 32, 16], [48, 32], [64, 64], [64, 64]]
INPUTS = 12
TOP_LEVEL = 3.13511904
# For each input, how much its mean and its detail are amplified. One stop of light is only 0.04 of a level.
MEAN_GAINS = [5.0] * 3 + [1.0] * 9
DETAIL_GAINS = [20.0] * 3 + [3.0] * 9
# The same for the outputs: the guess, the correction, and the ten weights.
OUTPUT_GAINS = [0.1] * 3 + [0.02] * 3 + [2.0] * 10


def level_of(light: Tensor) -> Tensor:
    power = 1.64593172 * light.clamp_min(1e-6) ** 0.431384981 - 0.00294139609
    curved = torch.where(light <= 0.0322087631, power, 0.192653254 * torch.log(light + 0.00626026094) + 0.998620152)
    return torch.where(light <= 1.5794576e-6, 1412.83765 * light, curved) / TOP_LEVEL


def light_of(level: Tensor) -> Tensor:
    """It leaves out the line near black, which no loss needs."""
    curved = level.clamp(0, 1.2) * TOP_LEVEL
    power = ((curved + 0.00294139609) / 1.64593172) ** (1 / 0.431384981)
    return torch.where(curved <= 0.370974749, power, torch.exp((curved - 0.998620152) / 0.192653254) - 0.00626026094)


def inputs_of(light: Tensor, albedo: Tensor, normal: Tensor) -> Tensor:
    return torch.cat([level_of(light), albedo, 0.5 * normal + 0.5, 0.25 * torch.log(albedo + 0.02) + 1], 1)


class Convolution(nn.Conv2d):
    """Its stored weights are scaled so that all learn at about one pace. `scaled` gives those that are exported."""

    def __init__(self, inputs: int, outputs: int, takes_picture: bool, is_last: bool) -> None:
        super().__init__(inputs, outputs, 3, padding=1)
        nn.init.kaiming_normal_(self.weight)
        nn.init.zeros_(self.bias)
        self.weight.data *= 0.1 if is_last else 0.5 if takes_picture else 1
        for name, gains in (("mean_gains", MEAN_GAINS), ("detail_gains", DETAIL_GAINS)):
            own = [1.0] * (inputs - INPUTS) + gains if takes_picture else [1.0]
            self.register_buffer(name, torch.tensor(own).view(1, -1, 1, 1))
        self.register_buffer("output_gains", torch.tensor(OUTPUT_GAINS if is_last else [1.0]))
        self.is_plain = not takes_picture and not is_last
        if is_last:
            # The guess starts at a middle grey, with a good share of the weight.
            self.bias.data[:3], self.bias.data[6] = 2.0, 0.5

    def scaled(self) -> tuple[Tensor, Tensor]:
        if self.is_plain:
            return self.weight, self.bias
        mean = self.weight.mean((2, 3), keepdim=True)
        weight = mean * self.mean_gains + (self.weight - mean) * self.detail_gains
        return weight * self.output_gains.view(-1, 1, 1, 1), self.bias * self.output_gains

    def forward(self, tensor: Tensor) -> Tensor:
        """Tensor cores want their channels in eights, so the tensor may have more than the layer takes."""
        weight, bias = self.scaled()
        weight = functional.pad(weight, (0, 0, 0, 0, 0, tensor.shape[1] - self.in_channels))
        return functional.conv2d(tensor, weight.to(tensor.dtype), bias.to(tensor.dtype), padding=1)


class Unet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleDict()
        channels, level_inputs = INPUTS, []
        for level, widths in enumerate(DOWN):
            level_inputs.append(channels)
            channels = self.add_stage("enc", level, channels, widths)
        for level, widths in reversed(list(enumerate(UP))):
            channels = self.add_stage("dec", level, channels + level_inputs[level], widths)

    def add_stage(self, way: str, level: int, channels: int, widths: list[int]) -> int:
        for place, width in enumerate(widths):
            is_last = (way, level, place + 1) == ("dec", 0, len(widths))
            name = f"{way}_conv{level + 1}{'abcd'[place]}"
            self.layers[name], channels = Convolution(channels, width, level == place == 0, is_last), width
        return channels

    def run_stage(self, way: str, level: int, tensor: Tensor) -> Tensor:
        for name, layer in self.layers.items():
            if name.startswith(f"{way}_conv{level + 1}"):
                tensor = layer(tensor) if layer.out_channels == len(OUTPUT_GAINS) else layer(tensor).relu()
        return tensor

    def forward(self, inputs: Tensor) -> Tensor:
        """Gives the clean level."""
        tensor = functional.pad(inputs.half() if inputs.is_cuda else inputs, (0, 0, 0, 0, 0, 16 - INPUTS))
        tensor, level_inputs = tensor.contiguous(memory_format=torch.channels_last), []
        for level in range(len(DOWN)):
            level_inputs.append(tensor := functional.max_pool2d(tensor, 2) if level else tensor)
            tensor = self.run_stage("enc", level, tensor)
        for level in reversed(range(len(UP))):
            enlarged = functional.interpolate(tensor, scale_factor=2)
            tensor = self.run_stage("dec", level, torch.cat([enlarged, level_inputs[level]], 1))
        guess, correction, logits = tensor.float().split([3, 3, 10], 1)
        (height, width), padded = inputs.shape[2:], functional.pad(inputs[:, :3], (1, 1, 1, 1))
        around = [padded[:, :, y : y + height, x : x + width] for y in range(3) for x in range(3)]
        terms = zip(logits.softmax(1).split(1, 1), [guess, *around], strict=True)
        return sum((weight * level for weight, level in terms), correction)

    def save(self, path: Path) -> None:
        """Writes half floats, in the format that `src/tza.rs` reads."""
        data, table = b"", struct.pack("<I", 2 * len(self.layers))
        for layer_name, layer in self.layers.items():
            for part, layout, tensor in zip(("weight", "bias"), (b"oihw", b"x"), layer.scaled(), strict=True):
                name, shape = f"{layer_name}.{part}".encode(), tensor.shape
                table += struct.pack(f"<H{len(name)}sB{len(shape)}I", len(name), name, len(shape), *shape)
                table += layout + b"h" + struct.pack("<Q", 12 + len(data))
                data += tensor.detach().cpu().numpy().astype("<f2").tobytes()
        path.write_bytes(b"\xd7\x41\x02\x00" + struct.pack("<Q", 12 + len(data)) + data + table)
