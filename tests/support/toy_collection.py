"""A small site collection that a model can learn in seconds: big hearts are reported as such."""

import csv

import numpy as np
from PIL import Image

from hrgr_core.model.settings import Settings, overridden
from tests.support.images import phantom

NORMAL = "The heart is normal in size. The lungs are clear. No pleural effusion or pneumothorax."
BIG_HEART = "The heart is globular and enlarged. The lungs are clear. No pneumothorax."

QUICK = {
    "encoder.weights": "random",
    "encoder.epoch_sizes": "64,64,64,64",
    "encoder.batch_size": "4",
    "encoder.average_decay": "0",
    "encoder.learning_rate": "0.002",
    "encoder.planted_lesions": "0",
    "input_check.weights": "random",
    "input_check.side": "64",
    "input_check.steps": "30",
    "input_check.batch_size": "8",
    "agent.hidden": "32",
    "agent.grid": "2",
    "agent.dropout": "0.1",
    "cross_entropy.epochs": "12",
    "cross_entropy.learning_rate": "0.01",
    "cross_entropy.batch_size": "4",
    "reinforce.epochs": "1",
}


def quick_settings(changes=None):
    return overridden(Settings(), QUICK | (changes or {}))


def write_toy_collection(folder, *, train=24, val=16, test=8):
    folder.mkdir(parents=True, exist_ok=True)
    splits = ["train"] * train + ["val"] * val + ["test"] * test
    with (folder / "reports.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["study", "patient", "split", "images", "findings"])
        for number, split in enumerate(splits):
            pixels = phantom(seed=number).astype(float)
            if number % 2:
                y, x = np.ogrid[-1:1:96j, -1:1:80j]
                pixels[np.hypot(x / 0.7, (y - 0.3) / 0.4) < 1] = pixels.max()
            Image.fromarray((pixels / 4096 * 255).astype(np.uint8)).save(folder / f"{number}.png")
            report = BIG_HEART if number % 2 else NORMAL
            table.writerow([f"s{number}", f"p{number}", split, f"{number}.png", report])
    return folder / "reports.csv"
