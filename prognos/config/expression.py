"""The small language of conditions and formulas in a study. It is interpreted here, never run as code.

Numbers, dates (as days) and truth values are float arrays with NaN for missing; text is an object array with None.
"""

import ast
import datetime
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache, reduce
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator

from prognos.config.dates import day_number, year_of, years_between
from prognos.config.labels import fold_label
from prognos.errors import InputError, suggest

Columns = Mapping[str, np.ndarray]
_Formula = Callable[[Columns], np.ndarray]

MAX_LENGTH = 2000

_ARITHMETIC = {ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power}
_ORDER = {ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal}
_FUNCTIONS: dict[str, tuple[int, Callable[..., np.ndarray]]] = {
    "log": (1, np.log),
    "log10": (1, np.log10),
    "exp": (1, np.exp),
    "sqrt": (1, np.sqrt),
    "abs": (1, np.abs),
    "floor": (1, np.floor),
    "min": (2, np.minimum),
    "max": (2, np.maximum),
    "year": (1, year_of),
    "years_between": (2, years_between),
}
_QUOTED = re.compile(r"""("[^"]*"|'[^']*')|`([^`]+)`""")


def is_missing(values: np.ndarray) -> np.ndarray:
    return np.equal(values, np.array(None)) if values.dtype == object else np.isnan(values)


class Expression:
    """For example: age >= 65 and sex == "F" and `body mass` < 40."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.columns: list[str] = []
        self._aliases: dict[str, str] = {}
        if len(text) > MAX_LENGTH:
            raise InputError(f"an expression may have {MAX_LENGTH} characters, and this has {len(text)}.")
        try:
            self._formula = self._compile(ast.parse(_QUOTED.sub(self._alias, text).strip(), mode="eval").body)
        except (SyntaxError, RecursionError) as error:
            raise InputError(
                f"cannot read '{text}'. Compare with ==, join with and/or, and put `backticks` around a column name "
                "that has spaces or signs."
            ) from error
        if not self.columns:
            raise InputError(f"'{text}' names no column.")

    def __call__(self, columns: Columns) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self._formula(columns)

    def _alias(self, match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        alias = f"__column{len(self._aliases)}__"
        self._aliases[alias] = match[2]
        return alias

    def _compile(self, node: ast.expr) -> _Formula:
        match node:
            case ast.Name(id=name):
                column = self._aliases.get(name, name)
                if column not in self.columns:
                    self.columns.append(column)
                return lambda columns: columns[column]
            case ast.Constant(value=str() | int() | float() as value):
                constant = np.array(value, dtype=object if isinstance(value, str) else float)
                return lambda _: constant
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return self._numeric(np.negative, operand)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._numeric(lambda value: 1 - np.sign(np.abs(value)), operand)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
                return self._numeric(_ARITHMETIC[type(op)], left, right)
            case ast.BoolOp(op=op, values=values):
                return self._numeric(_any if isinstance(op, ast.Or) else _all, *values)
            case ast.Compare(left=left, ops=ops, comparators=rights):
                links = [self._comparison(*link) for link in zip([left, *rights], ops, rights, strict=False)]
                return lambda columns: _all(*(link(columns) for link in links))
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return self._choice(test, body, otherwise)
            case ast.Call(func=ast.Name(id="date"), args=arguments):
                day = self._date(arguments)
                return lambda _: day
            case ast.Call(func=ast.Name(id="missing"), args=[argument], keywords=[]):
                inner = self._compile(argument)
                return lambda columns: is_missing(inner(columns)).astype(float)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                if name not in _FUNCTIONS:
                    raise InputError(f"'{self.text}': there is no function '{name}'. {suggest(name, _FUNCTIONS)}")
                count, function = _FUNCTIONS[name]
                if len(arguments) != count:
                    raise InputError(f"'{self.text}': {name} takes {count} value(s), not {len(arguments)}.")
                return self._numeric(function, *arguments)
            case ast.Attribute():
                raise SyntaxError
        raise InputError(f"'{self.text}': '{ast.unparse(node)}' is not allowed in an expression.")

    def _numeric(self, function: Callable[..., np.ndarray], *nodes: ast.expr) -> _Formula:
        parts = [self._compile(node) for node in nodes]

        def formula(columns: Columns) -> np.ndarray:
            values = [part(columns) for part in parts]
            if any(value.dtype == object for value in values):
                raise InputError(f"'{self.text}' calculates with text. Text can only be compared, with == or in.")
            result = function(*values)
            return np.where(np.isfinite(result), result, np.nan)

        return formula

    def _date(self, arguments: list[ast.expr]) -> np.ndarray:
        match arguments:
            case [ast.Constant(value=str() as text)]:
                with suppress(ValueError):
                    return np.array(day_number(datetime.date.fromisoformat(text)))
        raise InputError(f"'{self.text}': write a date as date('2020-12-31').")

    def _choice(self, test: ast.expr, *branches: ast.expr) -> _Formula:
        """A branch that is None gives a missing value, as does a test that is unknown."""
        truth = self._numeric(lambda value: np.sign(np.abs(value)), test)
        parts = {when: self._compile(node) for when, node in zip((1, 0), branches, strict=True) if not _is_none(node)}

        def formula(columns: Columns) -> np.ndarray:
            values = {when: part(columns) for when, part in parts.items()}
            is_text = {value.dtype == object for value in values.values()}
            if len(is_text) != 1:
                raise InputError(f"'{self.text}' must give either numbers or text, on both sides of 'else'.")
            met, result = truth(columns), np.array(None if is_text.pop() else np.nan)
            for when, value in values.items():
                result = np.where(met == when, value, result)
            return result

        return formula

    def _comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> _Formula:
        if type(op) in _ORDER:
            return self._numeric(lambda a, b: np.where(np.isnan(a + b), np.nan, _ORDER[type(op)](a, b)), left, right)
        if isinstance(op, ast.Eq | ast.NotEq):
            options = [right]
        elif isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.List | ast.Tuple) and right.elts:
            options = right.elts
        else:
            raise InputError(f"'{self.text}': compare with <, <=, >, >=, ==, != or in [a, b].")
        subject, others = self._compile(left), [self._compile(option) for option in options]

        def formula(columns: Columns) -> np.ndarray:
            value = subject(columns)
            found = _any(*(self._equal(value, other(columns)) for other in others))
            return 1 - found if isinstance(op, ast.NotEq | ast.NotIn) else found

        return formula

    def _equal(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        if left.dtype != right.dtype:
            raise InputError(
                f"'{self.text}' compares text with a number. Put quotes around text, and only around text."
            )
        same = _fold(left) == _fold(right) if left.dtype == object else left == right
        return np.where(is_missing(left) | is_missing(right), np.nan, same)


_fold: Any = np.frompyfunc(lambda text: text and fold_label(text), 1, 1)


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _any(*values: np.ndarray) -> np.ndarray:
    """True if one is true; otherwise unknown if one is unknown."""
    true = reduce(np.logical_or, (np.abs(value) > 0 for value in values))
    return np.where(true, 1.0, reduce(np.add, values))


def _all(*values: np.ndarray) -> np.ndarray:
    return 1 - _any(*(1 - np.sign(np.abs(value)) for value in values))


@cache
def parse(text: str) -> Expression:
    return Expression(text)


def columns_in(texts: Iterable[str]) -> set[str]:
    return {column for text in texts for column in parse(text).columns}


def derive(formulas: Mapping[str, str], columns: Columns) -> dict[str, np.ndarray]:
    """The columns, and after them each formula's result, in order."""
    known = dict(columns)
    for name, text in formulas.items():
        known[name] = parse(text)(known)
    return known


def formulas_for(formulas: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    """The formulas that the named columns need, in order."""
    needed = set(names)
    for name in reversed(list(formulas)):
        if name in needed:
            needed.update(parse(formulas[name]).columns)
    return {name: text for name, text in formulas.items() if name in needed}


def sources_of(formulas: Mapping[str, str], names: Collection[str]) -> set[str]:
    """The columns, not themselves derived, that the named ones are or come from."""
    return {*names, *columns_in(formulas_for(formulas, names).values())} - formulas.keys()


ExpressionText = Annotated[str, AfterValidator(lambda text: parse(text).text)]
