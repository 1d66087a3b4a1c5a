"""A paper's tables: the patients, and each outcome before and after."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.utils.translation import gettext, pgettext

from beautyclinic.cases.models import Term
from beautyclinic.cohorts.selection import Member, months_after
from beautyclinic.cohorts.values import Outcome, Values
from beautyclinic.patients.models import Patient
from training import paired
from training.paired import Paired

_DASH = "\N{EN DASH}"


@dataclass
class Result:
    outcome: Outcome
    pairs: np.ndarray  # before and after
    test: Paired
    adjusted: float | None = None  # p, for all the outcomes that were tested

    @property
    def label(self) -> str:
        notes = [gettext("either side")] * self.outcome.unsigned + [self.outcome.unit] * bool(self.outcome.unit)
        return pgettext("between a name and its notes", ", ").join([self.outcome.label, *notes])

    @property
    def title(self) -> str:
        """For where it stands without its source's heading."""
        return (
            gettext("{source}: {label}").format(source=self.outcome.source, label=self.label)
            if self.outcome.is_score
            else self.label
        )

    @property
    def cells(self) -> list[str]:
        """Under `outcome_headings`."""
        test, digits = self.test, 3 if self.outcome.is_measured and not self.outcome.unit else 2  # a ratio
        value, low, high = (_figure(one, digits, "+") for one in test.difference)
        return [
            self.label,
            str(test.count),
            *(f"{_figure(mean, digits)} ({_figure(sd, digits)})" for mean, sd in (test.before, test.after)),
            f"{value} [{low},\N{NO-BREAK SPACE}{high}]",
            _p(test.p),
            _p(self.adjusted),
            _DASH if test.effect is None else _figure(test.effect),
        ]

    @property
    def headed(self) -> list[tuple[str, str]]:
        return list(zip(outcome_headings(), self.cells, strict=True))


def outcome_headings() -> list[str]:
    return [
        gettext("Outcome"),
        pgettext("number of patients", "n"),
        gettext("Before, mean (SD)"),
        gettext("After, mean (SD)"),
        # xgettext:no-python-format
        gettext("Difference [95% CI]"),
        pgettext("statistic", "p"),
        gettext("Adjusted p"),
        gettext("Effect size"),
    ]


def results_of(members: Sequence[Member], values: Values) -> list[Result]:
    results = []
    for outcome in values.outcomes:
        pairs = values.pairs(outcome, members)
        pairs = abs(pairs) if outcome.unsigned else pairs
        if test := paired.compare(*pairs.T):
            results.append(Result(outcome, pairs, test))
    tested = [one for one in results if one.test.p is not None]
    for result, adjusted in zip(tested, paired.holm([one.test.p or 0 for one in tested]), strict=True):
        result.adjusted = adjusted
    return results


def patient_rows(members: Sequence[Member]) -> list[list[str]]:
    """A row of one cell is a heading."""
    unknown, names = gettext("Not recorded"), Term.objects.in_bulk()
    episodes = [(one, one.episode, one.pair[1]) for one in members if one.episode and one.pair]
    counted: dict[str, list[Any]] = {
        gettext("Sex"): [Patient.Sex(one.patient.sex).label if one.patient.sex else unknown for one in members],
        gettext("Diagnoses"): [
            name for one in members for name in [str(names[pk]) for pk in one.diagnoses] or [unknown]
        ],
        gettext("Procedures"): [episode.described for _, episode, _ in episodes],
    }
    rows = [
        [gettext("Patients"), str(len(members))],
        [gettext("Age at surgery, years"), _spread([one.age_at(episode) for one, episode, _ in episodes])],
        [gettext("Follow-up, months"), _spread([months_after(episode, after) for _, episode, after in episodes])],
    ]
    for heading, labels in counted.items():
        counts = Counter(map(str, labels)).most_common()
        rows += [[heading], *([label, f"{count} ({count / len(members):.0%})"] for label, count in counts)]
    return rows


def _spread(values: list[float | None] | list[int | None]) -> str:
    known = np.array([one for one in values if one is not None], float)
    if not len(known):
        return gettext("Not recorded")
    text = gettext("{mean:.1f} (SD {sd}), {low:g} to {high:g}").format(
        mean=known.mean(),
        sd=f"{known.std(ddof=1):.1f}" if len(known) > 1 else _DASH,
        low=known.min().round(1),
        high=known.max().round(1),
    )
    missing = len(values) - len(known)
    return gettext("{figures}; not recorded for {count}").format(figures=text, count=missing) if missing else text


def _figure(value: float, digits: int = 2, sign: str = "") -> str:
    return f"{value:{sign if round(value, digits) else ''}z.{digits}f}".replace("-", "\N{MINUS SIGN}")


def _p(value: float | None) -> str:
    return _DASH if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"
