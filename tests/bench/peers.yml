# The programs that ./dev bench runs beside varfed, and that reference figures come from.
name: varfed-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - scikit-learn
  - pandas
  - lightgbm=4.7
  - py-xgboost-cpu=3.4
  - pytorch-cpu=2.13
