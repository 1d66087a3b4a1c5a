"""Writes imagenet.json from timm's implementations. Needs torch and timm, which the project does not."""

import json
from pathlib import Path

import numpy as np
import timm
import torch

y, x = np.mgrid[:224, :224]
image = np.stack([(x * y // 50) % 256, (3 * x + y) % 256, (x // 20 + y // 30) % 2 * 200], axis=-1)
outputs = {}
for name in ("resnet18.a1_in1k", "resnet50.a1_in1k", "vgg16.tv_in1k"):
    model = timm.create_model(name, pretrained=True).eval()
    pixels = (image / 255 - model.pretrained_cfg["mean"]) / model.pretrained_cfg["std"]
    with torch.no_grad():
        maps = model.forward_features(torch.tensor(pixels, dtype=torch.float32).permute(2, 0, 1)[None])
    outputs[name.split(".")[0]] = [round(value, 5) for value in maps[0].mean((1, 2)).reshape(64, -1).sum(1).tolist()]
Path(__file__).with_name("imagenet.json").write_text(json.dumps(outputs) + "\n")
