# A team's tracking server: MLflow over PostgreSQL, with proxied artifacts and a login. With the three secrets set:
#   docker compose -f mlruns_config/compose.yaml up --build
# It listens on this machine only. Put a proxy with TLS in front of it, and name that host in MLFLOW_SERVER_ALLOWED_HOSTS.
name: prognos-tracking
services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: mlflow
      POSTGRES_PASSWORD: ${PGPASSWORD:?set it to a long random secret}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, mlflow]
      interval: 2s
      retries: 30
    restart: unless-stopped
  server:
    build:
      dockerfile_inline: |
        FROM python:3.11-slim
        RUN pip install --no-cache-dir "mlflow[auth]>=3.19,<3.20" "psycopg[binary]"
    command: >-
      mlflow server --app-name basic-auth --backend-store-uri postgresql+psycopg:///mlflow --artifacts-destination /artifacts
      --host 0.0.0.0 --port 5000 --workers 2
    environment:
      PGHOST: database
      PGUSER: mlflow
      PGPASSWORD: ${PGPASSWORD}
      MLFLOW_AUTH_CONFIG_PATH: /etc/server.ini
      MLFLOW_AUTH_ADMIN_PASSWORD: ${MLFLOW_AUTH_ADMIN_PASSWORD:?set it to the password of the user admin}
      MLFLOW_FLASK_SERVER_SECRET_KEY: ${MLFLOW_FLASK_SERVER_SECRET_KEY:?set it to a long random secret}
      MLFLOW_SERVER_ALLOWED_HOSTS: ${MLFLOW_SERVER_ALLOWED_HOSTS:-localhost:*,127.0.0.1:*}
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
      MLFLOW_DISABLE_TELEMETRY: "true"
      MLFLOW_MODEL_CATALOG_URI: ""
    ports: [127.0.0.1:5000:5000]
    volumes: [artifacts:/artifacts, ./server.ini:/etc/server.ini:ro]
    depends_on:
      database: {condition: service_healthy}
    restart: unless-stopped
volumes:
  database:
  artifacts:
