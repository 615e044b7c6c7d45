"""Which chapters a report has, in reading order."""

from collections.abc import Callable, Sequence
from importlib import import_module

from prognos.errors import FATAL, describe
from prognos.evaluation.context import Context, Subject
from prognos.report.exhibit import Chapter, Exhibit

Note = Callable[[str], None]


def performance_chapters(subject: Subject, note: Note) -> list[Chapter]:
    names = "cohort", "discrimination", "calibration", "usefulness", "subgroups"
    return [_chapter(name, note, subject) for name in names]


def run_chapters(context: Context, analyses: Sequence[Exhibit], command: str, digest: str, note: Note) -> list[Chapter]:
    """All but the verdict, which waits for the registry."""
    return [
        *performance_chapters(context, note),
        _chapter("explanation", note, context),
        _chapter("search", note, context),
        *([Chapter("The protocol's analyses", (context.protocol.title,), tuple(analyses))] if analyses else []),
        _chapter("reporting", note, context, command, digest),
    ]


def _chapter(name: str, note: Note, *arguments: object) -> Chapter:
    try:
        return import_module(f"prognos.report.chapters.{name}").chapter(*arguments)
    except FATAL:
        raise
    except Exception as error:  # noqa: BLE001  One chapter must not cost the user a finished search.
        note(f"The report's chapter '{name}' failed. {describe(error)}")
        return Chapter(name.capitalize(), (f"This chapter could not be made. {describe(error)}",))
