"""Does networks_bench.cpp's work in PyTorch on one thread, and prints rows a second as JSON."""

import json
import time

import torch
from torch import nn

ROWS, WIDTH, BATCH = 16_384, 60, 32


class Forest(nn.Module):
    """All trees in one product and one pass a level, which is far faster than a loop over trees."""

    def __init__(self, trees=16, depth=3):
        super().__init__()
        self.trees, self.depth = trees, depth
        self.splits = nn.Linear(WIDTH, (2**depth - 1) * trees)
        self.leaves = nn.Parameter(torch.randn(2**depth, trees))
        self.mask = (torch.rand(trees, WIDTH) < 0.5).float().repeat(2**depth - 1, 1)

    def forward(self, rows):
        left = nn.functional.linear(rows, self.splits.weight * self.mask, self.splits.bias)
        left = left.sigmoid().view(len(rows), -1, self.trees)
        expected = self.leaves.sigmoid()[None]
        for level in reversed(range(self.depth)):
            nodes = 2**level
            chance = left[:, nodes - 1 : 2 * nodes - 1]
            expected = torch.lerp(expected[:, nodes:], expected[:, :nodes], chance)
        return expected.mean((1, 2))


def rows_a_second(model, loss, rows, labels):
    """In the fastest of five epochs."""
    optimiser = torch.optim.SGD(
        model.parameters(), lr=0.01, momentum=0.9, weight_decay=0.0001, fused=True
    )
    seconds = []
    for _ in range(5):
        start = time.process_time()
        order = torch.randperm(ROWS)
        for batch, wanted in zip(rows[order].split(BATCH), labels[order].split(BATCH)):
            optimiser.zero_grad()
            loss(model(batch), wanted).backward()
            optimiser.step()
        seconds.append(time.process_time() - start)
    return round(ROWS / min(seconds))


def main():
    torch.set_num_threads(1)
    torch.manual_seed(1)
    rows = 2 * torch.rand(ROWS, WIDTH) - 1
    labels = rows[:, 0] + rows[:, 1] * rows[:, 2] + torch.rand(ROWS) > 0.5
    mlp = nn.Sequential(nn.Linear(WIDTH, 9), nn.ReLU(), nn.Linear(9, 2))
    rates = {
        "mlp": rows_a_second(mlp, nn.CrossEntropyLoss(), rows, labels.long()),
        "neural_forest": rows_a_second(Forest(), nn.BCELoss(), rows, labels.float()),
    }
    print(json.dumps(rates))


main()
