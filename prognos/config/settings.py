"""The files that hold for a whole workspace: tracking, promotion and the service."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from prognos.config.section import Document, OneOrMore


def _ordered(limits: tuple[float, float]) -> tuple[float, float]:
    if limits[0] > limits[1]:
        raise ValueError(f"write the lower limit first, got {list(limits)}.")
    return limits


def _without_password(uri: str) -> str:
    if re.match(r"[\w+]+://[^/:]*:.*@|https?://[^/]*@|.*[?&]password=", uri):
        raise ValueError("it holds a password. Set MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD instead.")
    return uri


Limits = Annotated[tuple[float, float], AfterValidator(_ordered)]


class Tracking(Document):
    uri: Annotated[str, AfterValidator(_without_password)] | None = None
    """The MLflow store. By default `mlflow.db` in the workspace."""
    artifacts: str | None = None
    """Where new projects keep plots and models. By default `mlruns` beside the database."""
    workers: int | None = Field(None, ge=1)
    """Processes that search at once. By default one for each core."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then search in place of this machine."""


class Policy(Document):
    min_events: int = Field(100, ge=0)
    """Events in the cohort."""
    min_log_loss_gain: float = 0
    """The 95% interval of the log-loss gain over the constant risk must lie above this."""
    slope: Limits = (0.7, 1.4)
    """Where the calibration slope must lie."""
    calibration_overlap: Limits = (0.8, 1.25)
    """The intervals of the slope and of observed over expected must each reach into this range."""
    min_compared_events: int = Field(20, ge=0)
    """Events among the patients on whom a challenger is compared with the champion."""
    refit_new_share: float = Field(0.1, gt=0, le=1)
    """A challenger is a refit on newer data if this share of its cohort is new to the champion."""
    refit_margin: float = Field(0.01, ge=0, lt=1)
    """A refit's log loss may be worse by this share of the champion's, at the end of the 95% interval."""
    approval: bool = False
    """Whether a version that passes waits for a person to run `prognos promote`."""


class Service(Document):
    host: str = "127.0.0.1"
    """The address to listen on."""
    port: int = Field(8000, ge=1, le=65535)
    """The port to listen on."""
    models: OneOrMore[str] = ()
    """The models to serve. By default all that have a Production version."""
    refresh_seconds: float = Field(2, ge=0.05, le=3600)
    """How often the registry is asked for promotions and rollbacks."""
    max_body_bytes: int = Field(8_000_000, ge=1)
    """The largest request."""
    max_patients: int = Field(10_000, ge=1)
    """Patients in one request."""
    max_explained: int = Field(20, ge=1)
    """Patients in one request that asks for contributions."""
    prediction_log: bool = False
    """Whether to keep each patient's inputs and risk in the local folder, for `monitor`."""
