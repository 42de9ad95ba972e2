# The programs that ./dev bench runs beside varfed, and that reference figures come from.
name: varfed-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - scikit-learn
  - pandas
  - lightgbm=4.7
  - xgboost=3.4.*=cpu*
  - pytorch-cpu=2.13
  - pip
  - pip:
      - flwr==1.42.0
      - hpo3==1.5.1
