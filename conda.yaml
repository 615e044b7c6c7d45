# MLflow keys its environment by this file's text, so the dependencies are listed here and not installed with `-e .`.
# prognos itself is imported from this folder. A test holds this list and pyproject.toml's together.
name: prognos
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - cloudpickle>=3.1
      - duckdb>=2.0,<3
      - fastapi>=0.170
      - filelock>=4
      - gitpython>=3.1.41,<3.3
      - gplearn>=0.4.3
      - great-expectations>=1.25,<2
      - imbalanced-learn>=0.14.2
      - jinja2>=3.1
      - joblib>=1.6
      - matplotlib>=3.11
      - mlflow>=3.19,<3.20
      - numpy>=2.4
      - onnx>=1.24
      - onnxruntime>=1.32
      - optuna>=5.1,<6
      - pandas>=3.1,<4
      - pooch>=1.9
      - prometheus-client>=0.27
      - psutil>=6.0
      - pyarrow>=26
      - pydantic>=2.14,<3
      - pyreadstat>=1.3
      - python-calamine>=0.12
      - requests>=2.32
      - rich>=15
      - ruamel.yaml>=0.19
      - scikit-learn>=1.9,<1.10
      - scipy>=1.17
      - skl2onnx>=1.20
      - survival==2.0.0
      - threadpoolctl>=3.8
      - typer>=0.35
      - uvicorn[standard]>=0.58
      - xgboost-cpu>=3.2; sys_platform != 'darwin'
      - xgboost>=3.2; sys_platform == 'darwin'
