"""Writes siglip2.json from Hugging Face's implementation. Needs torch and transformers, which the project does not."""

import json
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

NAME = "google/siglip2-base-patch16-224"
PAIRS = [("an attractive", "an unattractive"), ("a beautiful", "an ugly")]
PAIRS += [("a good-looking", "a bad-looking"), ("a very attractive", "a very unattractive")]
PAIRS += [
    ("a gorgeous", "a plain"),
    ("a pretty", "a homely"),
    ("a handsome", "an ugly"),
    ("a stunning", "an ordinary"),
]
WORDINGS = [
    "a photo of {} face.",
    "a photo of {} person.",
    "a portrait of {} woman.",
    "a portrait of {} man.",
]
WORDINGS += ["{} face", "{} person"]

y, x = np.mgrid[:224, :224]
image = np.stack([(x * y // 50) % 256, (3 * x + y) % 256, (x // 20 + y // 30) % 2 * 200], axis=-1)
texts = [wording.format(word) for wording in WORDINGS for pair in PAIRS for word in pair]
model = AutoModel.from_pretrained(NAME)
ids = AutoTokenizer.from_pretrained(NAME)(texts, padding="max_length", max_length=64, return_tensors="pt").input_ids
with torch.no_grad():
    pixels = torch.tensor(image / 127.5 - 1, dtype=torch.float32).permute(2, 0, 1)[None]
    seen = model.vision_model(pixel_values=pixels, output_hidden_states=True)
    read = torch.nn.functional.normalize(model.text_model(input_ids=ids).pooler_output)
outputs = {f"block{block}": seen.hidden_states[block][0].mean(0) for block in (8, 12)}
outputs["pooled"] = seen.pooler_output[0]
outputs["mean_text_direction"] = (read[0::2] - read[1::2]).mean(0)
every_twelfth = {name: [round(value, 5) for value in values[::12].tolist()] for name, values in outputs.items()}
Path(__file__).with_name("siglip2.json").write_text(json.dumps(every_twelfth) + "\n")
