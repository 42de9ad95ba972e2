"""Prints the figures in sklearn_parity_test.cpp. Needs scikit-learn, pandas and $VARFED_DATA."""

import os

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

COLUMNS = [
    "GC", "CpG", "priPhCons", "mamPhCons", "verPhCons", "priPhyloP", "mamPhyloP", "verPhyloP",
    "GerpN", "GerpS", "GerpRS", "bStatistic", "EncExp", "EncH3K27Ac", "EncNucleo", "minDistTSS",
    "minDistTSE", "relCDSpos", "Dst2Splice", "Grantham",
]


def models(train):
    """Each counterpart, with varfed's default settings where it has them."""
    edges = np.nanquantile(train, np.arange(1, 32) / 32, axis=0)

    def bins(rows):
        return np.where(np.isnan(rows), -1, (rows[:, None, :] > edges).sum(axis=1))

    def lowest(rows):
        return np.nan_to_num(rows, nan=-1e9)

    forest = {"max_depth": 20, "min_samples_leaf": 3, "random_state": 1}
    return {
        "trees": ensemble.HistGradientBoostingClassifier(
            max_iter=300,
            max_depth=5,
            max_leaf_nodes=None,
            learning_rate=0.05,
            l2_regularization=20,
            max_features=0.25,
            early_stopping=False,
            random_state=1,
        ),
        "random-forest": ensemble.RandomForestClassifier(**forest),
        "extra-trees": ensemble.ExtraTreesClassifier(**forest),
        "adaboost": make_pipeline(
            FunctionTransformer(lowest),
            ensemble.AdaBoostClassifier(n_estimators=200, learning_rate=0.5, random_state=1),
        ),
        "decision-tree": DecisionTreeClassifier(max_depth=8, min_samples_leaf=20, random_state=1),
        "naive-bayes": make_pipeline(
            FunctionTransformer(bins),
            OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
            FunctionTransformer(lambda codes: np.maximum(codes, 0)),
            CategoricalNB(),
        ),
        "Gaussian naive Bayes": make_pipeline(SimpleImputer(), StandardScaler(), GaussianNB()),
        "svm": make_pipeline(SimpleImputer(), StandardScaler(), SVC()),
    }


table = pd.read_csv(
    f"{os.environ['VARFED_DATA']}/snv/many_features.grch37.tsv.gz", sep="\t", low_memory=False
)
table = table[table.coding == 1]
is_test = table.chrom.astype(str).str[-1].isin(list("02468")).to_numpy()
values, labels = table[COLUMNS].to_numpy(float), table.label.to_numpy()
print(f"{sum(~is_test)} training rows, {sum(is_test)} test rows")
for name, model in models(values[~is_test]).items():
    model.fit(values[~is_test], labels[~is_test])
    if hasattr(model, "decision_function"):
        scores = model.decision_function(values[is_test])
    else:
        scores = model.predict_proba(values[is_test])[:, 1]
    print(f"{name}: {roc_auc_score(labels[is_test], scores):.4f}")
