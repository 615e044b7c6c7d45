"""The registry's commands."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from prognos.cli.arguments import Json
from prognos.cli.json_output import print_json
from prognos.cli.source import Read, parse_source, settled_by_options
from prognos.errors import InputError, PromotionRefusedError

if TYPE_CHECKING:
    from prognos.tracking.registry import Registry

Name = Annotated[str, typer.Argument(metavar="NAME", help="A registered model, such as elderly.death.")]


def models(as_json: Json = False) -> None:
    """List the registered versions, and why each is where it is."""
    from prognos.cli import printing
    from prognos.workflows.models import list_versions

    listed = list_versions(_registry())
    if as_json:
        print_json({"models": [asdict(each) for each in listed]})
    elif listed:
        rows = [
            {"Model": e.model, "Version": e.version, "Stage": e.stage, "AUROC": e.auroc, "Why": e.reason}
            for e in listed
        ]
        printing.print_records("Registered versions", rows)
    else:
        printing.out.print("No model is registered yet. Start with: mlflow run .")


def promote(
    model: Annotated[str, typer.Argument(metavar="NAME/VERSION")],
    on: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Compare it with the champion on these patients.")
    ] = None,
    read: Read = None,
    force: Annotated[bool, typer.Option("--force", help="Promote whatever the policy says. Needs --reason.")] = False,
    reason: Annotated[str, typer.Option(help="Why it is forced. This is recorded.")] = "",
    as_json: Json = False,
) -> None:
    """Move a version to Production if it meets the policy and beats the champion."""
    if reason and not force:
        raise InputError("--reason goes with --force.")
    if read and not on:
        raise InputError("--read goes with --on.")
    if on and force:
        raise InputError("--force makes no comparison. Leave out --on or --force.")
    from prognos.cli import printing
    from prognos.config.workspace import Workspace

    policy = Workspace().policy()
    from prognos.workflows.promote import promote

    registry, patients = _registry(), None
    version = registry.find(model)
    if on:
        from prognos.workflows.other_patients import other_patients

        with settled_by_options():
            patients = other_patients(Workspace(), registry, version, parse_source(on, read))
    verdict = promote(registry, version, policy, reason if force else None, on=patients, approved=True)
    if as_json:
        print_json({"model": version.name, "version": version.number, **asdict(verdict)})
    else:
        printing.print_verdict(str(version), verdict.promoted, verdict.reason, verdict.criteria)
    champion = registry.champion(version.name)
    if not verdict.promoted and (champion is None or champion.number != version.number):
        raise PromotionRefusedError(
            f"{version} was not promoted. To overrule the gate, add --force --reason TEXT "
            "(with mlflow run: -P force=true -P reason=TEXT)."
        )


def rollback(
    name: Name, reason: Annotated[str, typer.Option(help="Why. This is recorded.")] = "", as_json: Json = False
) -> None:
    """Restore the previous champion."""
    from prognos.workflows.promote import rollback

    version = rollback(_registry(), name, reason)
    print_json({"model": name, "version": version.number}) if as_json else print(f"{version} is in Production again.")


def history(name: Name, as_json: Json = False) -> None:
    """Show who changed Production, when and why."""
    from prognos.cli import printing
    from prognos.workflows.models import list_changes

    changes = list_changes(_registry(), name)
    if as_json:
        print_json({"model": name, "history": changes})
    elif changes:
        printing.print_records(name, [{key.capitalize(): cell for key, cell in each.items()} for each in changes])
    else:
        printing.out.print(f"No version of {name} has been in Production.")


def _registry() -> "Registry":
    from prognos.config.workspace import Workspace
    from prognos.tracking.registry import Registry
    from prognos.tracking.store import Store

    return Registry(Store(Workspace()))
