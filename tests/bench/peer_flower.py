"""Runs Flower's SecAgg+ over 8 sites, and prints its seconds as JSON.

    peer_flower.py together LENGTH...    all parties on one thread
    peer_flower.py apart LENGTH...       a process for each site

There is a round for each LENGTH. The sites train nothing, and messages go through memory or pipes
in place of Flower's SuperLink, which polls. Both choices favour Flower.
"""

import copy
import json
import logging
import multiprocessing
import os
import statistics
import sys
import time
from types import SimpleNamespace

START = time.perf_counter()
os.environ["FLWR_TELEMETRY_ENABLED"] = "0"

import numpy as np
from flwr.app import Context, RecordDict
from flwr.client import NumPyClient
from flwr.client.mod import secaggplus_mod
from flwr.clientapp import ClientApp
from flwr.common import ndarrays_to_parameters, parameters_to_ndarrays
from flwr.server import LegacyContext, ServerConfig
from flwr.server.strategy import FedAvg
from flwr.server.workflow import DefaultWorkflow, SecAggPlusWorkflow
from flwr.supercore.task_identity import TaskIdentity

NODES = range(11, 19)
THRESHOLD = 6  # varfed's, for eight sites
logging.getLogger("flwr").setLevel(logging.ERROR)


def context_of(node):
    return Context(run_id=1, node_id=node, node_config={}, state=RecordDict(), run_config={})


class Site(NumPyClient):
    def fit(self, parameters, config):
        return [np.full(config["length"], 0.5, dtype=np.float32)], 1000, {}


def site_at(node):
    app = ClientApp(client_fn=lambda context: Site().to_client(), mods=[secaggplus_mod])
    context = context_of(node)
    return lambda message: app(message, context)


def serve(node, pipe):
    answer = site_at(node)
    pipe.send("ready")
    while True:
        pipe.send(answer(pipe.recv()))


class Grid:
    """As much of Flower's Grid as its workflows call."""

    run = SimpleNamespace(run_id=1)

    def get_node_ids(self):
        return list(NODES)


class Together(Grid):
    def __init__(self):
        self.sites = {node: site_at(node) for node in NODES}

    def send_and_receive(self, messages, timeout=None):
        # A site changes its message, whose content the server shares between them.
        return [self.sites[one.metadata.dst_node_id](copy.deepcopy(one)) for one in messages]


class Apart(Grid):
    def __init__(self):
        self.pipes = {}
        spawn = multiprocessing.get_context("spawn")
        for node in NODES:
            self.pipes[node], theirs = spawn.Pipe()
            spawn.Process(target=serve, args=(node, theirs), daemon=True).start()
        for pipe in self.pipes.values():
            pipe.recv()

    def send_and_receive(self, messages, timeout=None):
        for message in messages:
            self.pipes[message.metadata.dst_node_id].send(message)
        return [self.pipes[message.metadata.dst_node_id].recv() for message in messages]


class Checked(FedAvg):
    def __init__(self, **settings):
        super().__init__(**settings)
        self.ends = []

    def aggregate_fit(self, server_round, results, failures):
        mean, metrics = super().aggregate_fit(server_round, results, failures)
        assert np.allclose(parameters_to_ndarrays(mean)[0], 0.5, atol=1e-3)
        self.ends.append(time.perf_counter())
        return mean, metrics


def main(mode, *lengths):
    strategy = Checked(
        fraction_evaluate=0,
        min_fit_clients=len(NODES),
        initial_parameters=ndarrays_to_parameters([np.zeros(1, dtype=np.float32)]),
        on_fit_config_fn=lambda number: {"length": int(lengths[number - 1])},
    )
    context = LegacyContext(context_of(1), ServerConfig(num_rounds=len(lengths)), strategy)
    workflow = DefaultWorkflow(fit_workflow=SecAggPlusWorkflow(len(NODES), THRESHOLD))
    grid = Together() if mode == "together" else Apart()
    connected = time.perf_counter()
    workflow(grid, context)
    assert len(strategy.ends) == len(lengths)
    seconds = {
        "a_round": statistics.median(np.diff([connected, *strategy.ends])),
        "connected": strategy.ends[-1] - connected,
        "whole": strategy.ends[-1] - START,
    }
    print(json.dumps(seconds))


TaskIdentity.run_id, TaskIdentity.node_id, TaskIdentity.task_id = 1, 1, 1
if __name__ == "__main__":
    main(*sys.argv[1:])
