"""The gate between Staging and Production, and the way back."""

from prognos.config.settings import Policy
from prognos.errors import InputError
from prognos.evaluation.criteria import Criterion, Verdict, judge
from prognos.evaluation.head_to_head import Patients
from prognos.tracking.changes import Action, in_effect, succession
from prognos.tracking.registry import Registry, Version
from prognos.tracking.runs import read_estimates, user
from prognos.workflows.challenge import challenge


def promote(
    registry: Registry,
    version: Version,
    policy: Policy,
    force_reason: str | None = None,
    *,
    own: Patients | None = None,
    on: Patients | None = None,
    approved: bool = False,
    doubt: str = "",
) -> Verdict:
    """`own` is the version's cohort, and `on` are other patients.

    `approved` says that a person asked for this. `doubt` is a reason to wait for one, whatever the policy.
    """
    if force_reason is not None and not force_reason.strip():
        raise InputError("--force needs --reason TEXT, which is recorded with the version.")
    alone = _alone(registry, version, policy)
    # A comparison takes too long to hold the lock, so it is made again if the champion has changed meanwhile.
    while True:
        champion, criteria = registry.champion(version.name), alone
        if champion and champion.number == version.number:
            return Verdict(False, "it is already in Production", criteria)
        if champion and not force_reason:
            criteria += challenge(registry, version, champion, policy, own, on)
        awaited = _approval_needed(registry, version.name, policy, doubt)
        action: Action = "forced" if force_reason else "approved" if awaited else "promoted"
        verdict = _decide(version, criteria, force_reason, "" if approved else awaited)
        if verdict.promoted:
            # It raises if the files are damaged or gone, before anything is served from them.
            registry.load(version)
        if not verdict.promoted or registry.crown(version, champion, action, force_reason or verdict.reason):
            registry.tag(version, _tags(verdict))
            return verdict


def earlier_verdict(registry: Registry, version: Version, policy: Policy) -> Verdict | None:
    """For a version that reached Production before its run was resumed. A rollback since then must stand."""
    change = next((each for each in in_effect(registry.changes(version.name)) if each.version == version.number), None)
    if change is None:
        return None
    criteria = _alone(registry, version, policy)
    if change.action != "promoted":
        return Verdict(False, f"{change.user} had already put it in Production", criteria)
    registry.tag(version, _tags(verdict := Verdict(True, change.reason, criteria)))
    return verdict


def rollback(registry: Registry, name: str, reason: str = "") -> Version:
    """Restores the champion before this one. Each further rollback goes further back."""
    versions, champion = {each.number: each for each in registry.versions(name)}, registry.champion(name)
    current = champion.number if champion else None
    earlier = [versions[each] for each in succession(registry.changes(name)) if each in versions and each != current]
    if not earlier:
        raise InputError(f"{name} has no earlier champion to restore. See: prognos history {name}")
    registry.load(earlier[-1])
    if not registry.crown(earlier[-1], champion, "rolled back", reason):
        raise InputError(f"Somebody else has just changed {name}, so nothing was restored. See: prognos history {name}")
    return earlier[-1]


def _alone(registry: Registry, version: Version, policy: Policy) -> tuple[Criterion, ...]:
    confirmed, strongest = version.tags.get("known_at_index") == "true", version.tags.get("strongest_predictors", "")
    return judge(read_estimates(registry.store, version.run_id), confirmed, strongest, policy)


def _approval_needed(registry: Registry, name: str, policy: Policy, doubt: str) -> str:
    """Empty if none is. A rerun on a few more rows, or a recalibration, would otherwise undo a rollback."""
    changes = in_effect(registry.changes(name))
    if changes and changes[-1].action == "rolled back":
        doubt = " and ".join(filter(None, [f"version {changes[-1].previous} was rolled back", doubt]))
    return f"a person's approval, since {doubt}" if doubt else "a person's approval" * policy.approval


def _decide(version: Version, criteria: tuple[Criterion, ...], force_reason: str | None, awaited: str) -> Verdict:
    if force_reason:
        return Verdict(True, f"forced by {user()}: {force_reason}", criteria)
    if unmet := [criterion for criterion in criteria if not criterion.met]:
        return Verdict(False, unmet[0].text, criteria)
    if awaited:
        return Verdict(False, f"it meets the policy, and awaits {awaited}: prognos promote {version}", criteria)
    compared = "".join(f"; {each.text}" for each in criteria if each.name == "better")
    return Verdict(True, f"it meets the policy{compared}", criteria)


def _tags(verdict: Verdict) -> dict[str, str]:
    tags = {f"criterion.{each.name}": f"{'met' if each.met else 'not met'}: {each.text}" for each in verdict.criteria}
    return tags | {"verdict": "promoted" if verdict.promoted else "declined", "verdict.reason": verdict.reason}
