"""Prints scikit-learn's figures for the generated scores of metrics_test.cpp."""

import numpy as np
from sklearn import metrics
from sklearn.calibration import calibration_curve

row = np.arange(1000)
labels = (row * 7919 % 101 < 30).astype(int)
scores = (row * 104729 % 43 + labels * (row * 31 % 22)) / 64
called = scores > 0.5
print("auc", metrics.roc_auc_score(labels, scores))
print("pr_auc", metrics.average_precision_score(labels, scores))
print("balanced_accuracy", metrics.balanced_accuracy_score(labels, called))
print("sensitivity", metrics.recall_score(labels, called))
print("specificity", metrics.recall_score(labels, called, pos_label=0))
print("mcc", metrics.matthews_corrcoef(labels, called))
print("ppv", metrics.precision_score(labels, called))
false_positive_rate, sensitivity, _ = metrics.roc_curve(labels, scores, drop_intermediate=False)
print("roc", len(sensitivity), false_positive_rate[30], sensitivity[30])
print("best", np.max(sensitivity + 1 - false_positive_rate) / 2)
print("calibration", [curve[2] for curve in calibration_curve(labels, scores, n_bins=10)])
sure = (scores >= 0.75) | (scores <= 0.25)
print("cautious", sure.mean(), metrics.balanced_accuracy_score(labels[sure], called[sure]))
random = np.random.default_rng(1)
samples = [random.integers(0, 1000, 1000) for _ in range(4000)]
aucs = [metrics.roc_auc_score(labels[rows], scores[rows]) for rows in samples]
print("auc interval", np.percentile(aucs, [2.5, 97.5]))
