"""A death under a name that says nothing, which shows itself by ending the other outcomes' follow-up."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from prognos.cohort.outcomes import Course
from prognos.config.competing import choice, is_settled
from prognos.config.study import Study
from prognos.errors import InputError
from prognos.stats.censoring import Status

# Follow-up seldom ends within a day of an event by chance.
FEWEST, SHARE = 5, 0.5


def require_rivals_settled(study: Study, courses: Mapping[str, Course]) -> None:
    for (name, own), (other, rival) in permutations(courses.items(), 2):
        if not study.follow_up or is_settled(name, study.outcomes) or study.outcomes[other].loss_of_contact:
            continue
        met = (rival.status == Status.EVENT) & (own.status != Status.EVENT)
        days_apart = np.abs(own.time[met] - rival.time[met]) * study.unit_days
        ended = (own.status[met] == Status.CENSORED) & (days_apart < 1.5)
        if ended.sum() >= max(FEWEST, SHARE * met.sum()):
            raise InputError(
                f"outcomes.{name}: its follow-up mostly ends when '{other}' happens, as it would at a death. "
                f"Taken for loss to follow-up, deaths would inflate its risk. {choice(other)}"
            )
