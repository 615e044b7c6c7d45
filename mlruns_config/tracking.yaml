# yaml-language-server: $schema=../schemas/tracking.json
format: 1

# Where runs and models are recorded. Unset, it is mlflow.db in this folder, where `mlflow run .` and `mlflow ui` look.
# uri: sqlite:////data/prognos/mlflow.db

# Where plots and models of new projects are kept. Unset, it is mlruns/ beside the database.
# artifacts: /data/prognos/mlruns

# How many processes search at once. Unset, one for each core.
# workers: 2

# A Dask scheduler, whose workers then search in place of this machine.
# scheduler: tcp://127.0.0.1:8786
