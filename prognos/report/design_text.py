"""The study's design in sentences: who, from when, knowing what, and how the outcome was found."""

from prognos.config.history import Codes, History, Window
from prognos.config.study import Study


def dates(study: Study) -> str:
    index, extract, sentences = study.index, study.extract, []
    start = str(index.date or "") or (index.column and f"each patient's {index.column}")
    start = f"each patient's first line in {index.table}{_with(index)}" if index.table else start
    if index.landmark and study.follow_up:
        delay = f"{index.landmark:g} {study.follow_up.unit}"
        sentences.append(f"The index was a landmark {delay} after {start or 'the start of follow-up'}.")
    elif start:
        sentences.append(f"The index{' date' * bool(index.date)} was {start}.")
    ends = {"from": extract.start, "to": extract.end}
    if covered := " ".join(f"{word} {_moment(end)}" for word, end in ends.items() if end is not None):
        sentences.append(f"The data ran {covered}.")
    return " ".join(sentences)


def eligibility(study: Study, outcome: str, had_it_before: bool) -> str:
    conditions = [f"met the condition {each}" for each in study.include]
    if study.enrolment:
        conditions.append("were enrolled at the index")
    if days := study.index.look_back_days:
        conditions.append(f"had been observed for the {days} days before it")
    if contact := study.outcomes[outcome].loss_of_contact:
        conditions.append(f"had a line in the last {contact.silent_days:g} days")
    elif had_it_before:
        conditions.append("had not yet had the outcome")
    text = f"Patients were eligible if they {', and '.join(conditions)}." if conditions else ""
    if study.enrolment:
        gap = study.enrolment.gap_days
        text += f" Follow-up was censored when enrolment ended{f', with gaps of up to {gap} days bridged' * bool(gap)}."
    return text


def ascertainment(study: Study, name: str) -> str:
    outcome = study.outcomes[name]
    if contact := outcome.loss_of_contact:
        return f"It was the last line in {', '.join(contact.tables)}, with none for {contact.silent_days:g} days after."
    if outcome.table:
        return f"It was the first line in {outcome.table}{_with(outcome.codes)} after the index."
    return f"It was taken from the variable '{outcome.column or outcome.date}'."


def histories(study: Study) -> str:
    if not study.history:
        return ""
    tables, index = ", ".join(dict.fromkeys(entry.table for entry in study.history)), study.index
    until = f"{index.lag_days} days before the index" if index.lag_days else "the index"
    text = f"Predictors summarised the lines of {tables} up to {until}"
    text += "." if index.same_day or index.lag_days else ", without those of its day."
    text += "".join(f" {each}" for each in dict.fromkeys(map(_summaries, study.history)))
    groups = [f"{name}{_with(codes)}" for entry in study.history for name, codes in entry.groups.items()]
    return f"{text} The groups were: {'; '.join(dict.fromkeys(groups))}." if groups else text


def _summaries(entry: History) -> str:
    summaries = ", ".join(each.replace("_", " ") for each in entry.summaries)
    windows = " and ".join(map(_window, entry.window_days))
    return f"From {entry.table}{_with(entry)}, these were taken over {windows}: {summaries}."


def _window(window: Window) -> str:
    if isinstance(window, tuple):
        return f"days {window[0]} to {window[1]} before the index"
    return "the whole history" if window == "all" else f"the last {window} days"


def _with(codes: Codes) -> str:
    ways = {"the code": codes.codes, "a code beginning": codes.prefixes}
    named = " or ".join(f"{way} {' or '.join(values)}" for way, values in ways.items() if values)
    return named and f" with {named}"


def _moment(moment: object) -> str:
    return f"time {moment:g}" if isinstance(moment, float) else str(moment)
