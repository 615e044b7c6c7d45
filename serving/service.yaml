# yaml-language-server: $schema=../schemas/service.json
format: 1

# Only this machine can reach this address. Any other needs a token, in the variable PROGNOS_TOKEN.
host: 127.0.0.1
port: 8000

# The models to serve. Unset, every model with a Production version.
# models: [elderly.death]

# How often the registry is asked for promotions and rollbacks.
refresh_seconds: 2

# Limits on one request.
max_body_bytes: 8000000
max_patients: 10000
max_explained: 20

# Keeps every patient's inputs and risk in .prognos/predictions, for `prognos monitor`.
prediction_log: false
