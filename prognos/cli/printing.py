"""What the terminal shows. Results go to standard output, progress to standard error."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Self

import rich.progress
from rich import box
from rich.console import Console
from rich.table import Table

from prognos.workflows.progress import Progress

if TYPE_CHECKING:
    from prognos.cohort.flow import FlowStep
    from prognos.evaluation.criteria import Criterion
    from prognos.workflows.check import Checked
    from prognos.workflows.predict import Predicted
    from prognos.workflows.results import RunResult


def _console(stderr: bool) -> Console:
    # Without markup, a column named [bold] stays text.
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = 160
    return console


out, err = _console(stderr=False), _console(stderr=True)


class Terminal(Progress):
    """A bar on a terminal; elsewhere, a line for each new step."""

    def __init__(self) -> None:
        self._bar = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.TimeElapsedColumn(),
            console=err,
            transient=True,
            redirect_stdout=False,
            disable=not err.is_terminal,
        )
        self._task, self._text = self._bar.add_task("", total=None), ""

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def step(self, text: str, done: int = 0, total: int | None = None) -> None:
        self._bar.update(self._task, description=text, completed=done, total=total)
        if not err.is_terminal and text != self._text:
            err.print(f"{text} ...")
        self._text = text

    def note(self, text: str) -> None:
        err.print(text)

    def cohort(self, checked: "Checked") -> None:
        print_cohort(checked, err)


def print_cohort(checked: "Checked", console: Console) -> None:
    validation, cohort = checked.validation, checked.cohort
    console.print(f"The gate passed. Rules: {len(validation.checks)}; warnings: {len(validation.warnings)}.")
    for text in (*(f"Warning: {check.text()}" for check in validation.warnings), *cohort.notes):
        console.print(f"  {text}")
    print_flow(cohort.flow, console)
    table = _table("Outcome", "At risk>", "Events>", "Competing>", "Censored>", "Observed risk>")
    for outcome, at_risk in cohort.outcomes.items():
        for step in at_risk.flow[len(cohort.flow) :]:
            console.print(f"  {outcome}: {_step(step)}")
        summary = checked.outcome_summary(outcome)
        counts = (f"{summary[key]:,}" for key in ("at_risk", "events", "competing", "censored"))
        table.add_row(outcome, *counts, f"{summary['observed_risk']:.2%}")
    console.print(table, soft_wrap=False)
    for outcome, at_risk in cohort.outcomes.items():
        if columns := at_risk.censoring_depends_on:
            named = ", ".join(columns[:8]) + (f" and {len(columns) - 8:,} more" if len(columns) > 8 else "")
            console.print(f"{outcome}: censoring weights are conditioned on {named}.")
        if sentence := checked.too_few_events(outcome):
            console.print(sentence)


def print_flow(flow: Sequence["FlowStep"], console: Console) -> None:
    console.print(f"\n{flow[0].remaining:,} {flow[0].reason}")
    for step in flow[1:]:
        console.print(f"  {_step(step)}")


def _step(step: "FlowStep") -> str:
    left_out = f"{step.removed:,} left out, " if step.removed else ""
    return f"{left_out}{step.reason}: {step.remaining:,} remain"


def print_run(result: "RunResult") -> None:
    table = _table("Outcome", "Events>", "AUROC (95% interval)", "Brier>", "Constant>", "Verdict")
    for each in result.outcomes:
        for main in each.tables:
            print_records(f"{each.outcome}: {main.title}", main.rows)
            out.print(f"{main.caption}\n", soft_wrap=False)
        print_verdict(f"{each.model}/{each.version}", each.promoted, each.reason, each.criteria)
        out.print(f"  The model is the arm '{each.arm}'. The figures are for the recipe, from {each.evaluation}.")
        out.print(f"  Report, with each table and figure beside it: {os.path.relpath(each.report)}")
        auroc, low, high, brier, constant = map(
            each.metrics.get, ("auroc", "auroc_low", "auroc_high", "brier", "constant_brier")
        )
        interval = f" ({_number(low)} to {_number(high)})" if low is not None else ""
        verdict = "Production" if each.promoted else "Staging"
        table.add_row(
            each.outcome,
            f"{each.events:,}",
            _number(auroc) + interval,
            _number(brier, 4),
            _number(constant, 4),
            verdict,
        )
    out.print(table, soft_wrap=False)
    if result.overview:
        out.print(f"Overview: {os.path.relpath(result.overview)}")
    promoted = [each.model for each in result.outcomes if each.promoted]
    model = promoted[0] if promoted else f"{result.outcomes[0].model}/{result.outcomes[0].version}"
    out.print(f"Next:\n  prognos ui       # the runs: {result.runs_page}")
    out.print("  prognos models   # every version, and why it is where it is")
    if promoted:
        out.print("  prognos serve    # the Production models over HTTP, and a calculator")
    out.print(f"  prognos predict {model} patients.csv --out risks.csv   # for dated lines, name a study file instead")


def print_records(title: str, records: Sequence[Mapping[str, object]]) -> None:
    if not records:
        return
    numeric = {name for record in records for name, value in record.items() if isinstance(value, int | float)}
    table = _table(*(f"{name}>" if name in numeric else name for name in records[0]))
    for record in records:
        cells = ("" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else cell for cell in record.values())
        table.add_row(*map(str, cells))
    out.print(title, style="bold")
    out.print(table, soft_wrap=False)


def print_verdict(version: str, promoted: bool, reason: str, criteria: Sequence["Criterion"]) -> None:
    unmet = sum(not criterion.met for criterion in criteria)
    summary = (
        f"{unmet} of {len(criteria)} criteria not met" if any(reason == each.text for each in criteria) else reason
    )
    out.print(f"{version}: {'promoted' if promoted else 'not promoted'}, {summary}", style="bold")
    for criterion in criteria:
        out.print(f"  {'met    ' if criterion.met else 'NOT MET'}  {criterion.text}")


def print_predicted(predicted: "Predicted") -> None:
    refused = sum(predicted.refused.values())
    source = f"{predicted.model}/{predicted.version}"
    out.print(f"{predicted.out}: {predicted.rows - refused:,} risks from {source}, {refused:,} rows refused.")
    for heading, counts in ("Refused", predicted.refused), ("Given a risk, with a warning", predicted.warned):
        if counts:
            out.print(f"{heading}:")
        for text, count in sorted(counts.items(), key=lambda item: -item[1])[:10]:
            out.print(f"  {count:,} {'row' if count == 1 else 'rows'}: {text}")
        if len(counts) > 10:
            out.print(f"  and {len(counts) - 10:,} more, which the file gives")
    if refused:
        out.print("If some cells are codes for unknown, name them: --read 'missing=[-99, not done]'")
    if any("must be a number" in reason for reason in predicted.refused):
        out.print("A bound such as <5 is not unknown: put a number in its place.")
    for note in predicted.notes:
        out.print(f"Note: {note}")


def _table(*headers: str) -> Table:
    """A header that ends in > is aligned to the right."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for header in headers:
        table.add_column(header.removesuffix(">"), justify="right" if header.endswith(">") else "left", overflow="fold")
    return table


def _number(value: float | None, digits: int = 3) -> str:
    return "not estimable" if value is None else f"{value:.{digits}f}"
