"""What the registry holds."""

from dataclasses import dataclass

from prognos.tracking.changes import Change, in_effect, withdrawn
from prognos.tracking.registry import Registry
from prognos.tracking.runs import read_estimates


@dataclass(frozen=True)
class Listed:
    model: str
    version: int
    stage: str
    auroc: float | None
    reason: str


def list_versions(registry: Registry) -> list[Listed]:
    listed = []
    for name in registry.names():
        changes = in_effect(registry.changes(name))
        for version in registry.versions(name):
            reason = version.tags.get("verdict.reason", "")
            if changes and (last := changes[-1]).version == version.number:
                reason = _why_champion(last)
            elif undone := withdrawn(changes).get(version.number):
                reason = undone.told_as("rolled back")
            elif version.stage == "Archived" and any(change.version == version.number for change in changes):
                reason = "no longer in Production: see `prognos history`"
            if parent := version.tags.get("recalibrated_from"):
                reason = f"a recalibration of {parent}; {reason}"
            auroc = read_estimates(registry.store, version.run_id).get("auroc")
            listed.append(Listed(name, version.number, version.stage, auroc.value if auroc else None, reason))
    return listed


def _why_champion(change: Change) -> str:
    match change.action:
        case "promoted":
            return change.reason
        case "outside the gate":
            return "promoted in MLflow, outside the gate"
        case "rolled back":
            return change.told_as("restored")
    return change.told_as(change.action)


def list_changes(registry: Registry, name: str) -> list[dict[str, object]]:
    registry.versions(name)  # It refuses an unknown name.
    changes = registry.changes(name)
    held = in_effect(changes)
    return [
        {
            "time": change.time.isoformat(timespec="seconds"),
            "user": change.user,
            "action": change.action if change in held else f"{change.action}, but overtaken at once",
            "version": change.version,
            "previous": change.previous,
            "reason": change.reason,
        }
        for change in changes
    ]
