"""Prints PyTorch's figures for the Descent tests in network_test.cpp."""

import torch

INPUTS = torch.tensor([[1, 2], [-1, 0.5], [2, -1], [0.5, 0.25]])
LABELS = torch.tensor([1.0, 0, 0, 1])
START = torch.tensor([0.5, -0.4, 0.3, 0.8, 0.1, 0.2, 0.7, -0.6, 0.05])


def descend(optimiser, proximal=0, batch_norm=False, **options):
    shared = START.clone().requires_grad_()
    norm = torch.nn.BatchNorm1d(2) if batch_norm else torch.nn.Identity()
    stepper = optimiser([shared, *norm.parameters()], lr=0.1, weight_decay=0.01, **options)
    for _ in range(5):
        stepper.zero_grad()
        hidden = norm(INPUTS @ shared[:4].view(2, 2) + shared[4:6]).relu()
        loss = torch.nn.BCEWithLogitsLoss()(hidden @ shared[6:8] + shared[8], LABELS)
        (loss + proximal / 2 * (shared - START).square().sum()).backward()
        stepper.step()
    print("{" + ", ".join(f"{value:.6f}" for value in shared.tolist()) + "}")


descend(torch.optim.SGD, momentum=0.9)
descend(torch.optim.Adam)
descend(torch.optim.SGD, proximal=2, momentum=0.9)
descend(torch.optim.SGD, batch_norm=True, momentum=0.9)
