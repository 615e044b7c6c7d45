"""What a version must show against the champion, from the patients at hand or from what was kept."""

import json
from dataclasses import asdict, replace

import pandas as pd

from prognos.config.settings import Policy
from prognos.evaluation.criteria import Criterion
from prognos.evaluation.head_to_head import Comparison, Contender, Patients, compare, training_rows
from prognos.evaluation.succession import better, interchangeable
from prognos.stats.estimate import Estimate
from prognos.tracking.changes import withdrawn
from prognos.tracking.registry import Registry, Version
from prognos.workflows.known_patients import evidence_file

FINGERPRINT = "fingerprint"


def challenge(
    registry: Registry, version: Version, champion: Version, policy: Policy, own: Patients | None, on: Patients | None
) -> tuple[Criterion, ...]:
    ours, theirs = (Contender(registry.load(each), _evidence(registry, each)) for each in (version, champion))
    criteria = (*interchangeable(ours.model, theirs.model), *_repeats(registry, version, champion))
    if not all(criterion.met for criterion in criteria):
        return criteria
    tag = f"comparison.{champion.number}"
    recorded = registry.find(str(version)).tags.get(tag)
    comparison = _parsed(recorded) if recorded and own is None else _on_own(ours, theirs, own)
    if on is not None:
        unchecked = ours.evidence is None or theirs.evidence is None
        where = "of another file" + (", taken to be new since an evidence file is missing" if unchecked else "")
        comparison = replace(_compare(ours, theirs, on, where), new_share=comparison.new_share)
    if comparison.gain.value is not None:
        registry.tag(version, {tag: json.dumps(asdict(comparison))})
    return (*criteria, better(comparison, champion.number, policy))


def _repeats(registry: Registry, version: Version, champion: Version) -> tuple[Criterion, ...]:
    """Seeds differ by luck, so one in a number of reruns would win. And a rollback stands until it is overruled."""
    undone = withdrawn(registry.changes(version.name))
    if rollback := undone.get(version.number):
        return (Criterion("differs", False, rollback.told_as("it was rolled back")),)
    for other in registry.versions(version.name):
        same = FINGERPRINT in other.tags and other.tags[FINGERPRINT] == version.tags.get(FINGERPRINT)
        if same and other.number != version.number and other.number in {champion.number, *undone}:
            fate = "stays" if other.number == champion.number else "was rolled back"
            text = f"it has the same data and protocol as version {other.number}, which {fate}"
            return (Criterion("differs", False, text),)
    return ()


def _on_own(ours: Contender, theirs: Contender, own: Patients | None) -> Comparison:
    if ours.evidence is None or theirs.evidence is None:
        return _none("an evidence file is not on this machine")
    if own is None and set(ours.model.inputs) != set(theirs.model.inputs):
        return _none("their inputs differ, and the cohort is no longer at hand")
    return _compare(ours, theirs, own or Patients(training_rows(ours.evidence), ours.source), "of its cohort")


def _compare(ours: Contender, theirs: Contender, patients: Patients, where: str) -> Comparison:
    if patients.frame is not None and (absent := [name for name in theirs.model.inputs if name not in patients.frame]):
        return _none(f"these patients lack its inputs {', '.join(absent)}")
    return compare(ours, theirs, patients, where)


def _none(reason: str) -> Comparison:
    return Comparison(Estimate(None, reason=reason))


def _parsed(text: str) -> Comparison:
    fields = json.loads(text)
    return Comparison(**fields | {"gain": Estimate(**fields["gain"])})


def _evidence(registry: Registry, version: Version) -> pd.DataFrame | None:
    file = evidence_file(registry.store, version.run_id)
    return pd.read_parquet(file) if file.exists() else None
