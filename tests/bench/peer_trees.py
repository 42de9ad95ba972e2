"""Does trees_bench.cpp's work in LightGBM and XGBoost on one thread, and prints JSON.

$VARFED_FEATURES names the table that `varfed features --keep label` makes from the panel.
"""

import json
import os
import time

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn.metrics import roc_auc_score

TREES = 200
BINS = 255  # the default of both
SHARED = {
    "max_depth": 6,
    "learning_rate": 0.1,
    "reg_lambda": 1,
    "min_child_weight": 1,
    "nthread": 1,
}


def train_lightgbm(rows, labels, bins):
    """Returns the function that predicts."""
    own = {"objective": "binary", "num_leaves": 64, "min_data_in_leaf": 1, "verbose": -1}
    settings = SHARED | own | {"max_bin": bins}
    model = lightgbm.train(settings, lightgbm.Dataset(rows, labels), TREES)
    return lambda new_rows: model.predict(new_rows, num_threads=1)


def train_xgboost(rows, labels, bins):
    """Returns the function that predicts."""
    settings = SHARED | {"objective": "binary:logistic", "tree_method": "hist", "max_bin": bins}
    data = xgboost.QuantileDMatrix(rows, labels, max_bin=bins, nthread=1)
    return xgboost.train(settings, data, TREES).inplace_predict


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return result, time.process_time() - start


def measure(train, rows, labels, bins):
    predict, seconds = timed(train, rows, labels, bins)
    is_test = np.arange(len(rows)) % 5 == 0
    scores = train(rows[~is_test], labels[~is_test], bins)(rows[is_test])
    return {
        "train_seconds": seconds,
        "predicted_rows_a_second": len(rows) / min(timed(predict, rows)[1] for _ in range(2)),
        "auc": roc_auc_score(labels[is_test], scores),
    }


def main():
    table = pd.read_csv(os.environ["VARFED_FEATURES"], sep="\t", na_values=".", low_memory=False)
    rows = np.ascontiguousarray(table.loc[:, "label":"note"].iloc[:, 1:-1], dtype=np.float32)
    labels = table.label.to_numpy()
    peers = {"LightGBM": train_lightgbm, "XGBoost": train_xgboost}
    figures = {name: measure(train, rows, labels, BINS) for name, train in peers.items()}
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
