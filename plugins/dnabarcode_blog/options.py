"""The settings of rule learning, for `barcode rules` and for `--set blog.NAME=VALUE`."""

import math
from dataclasses import dataclass

MOST_SITES = 200
MOST_SPARE = 3


@dataclass(frozen=True)
class Options:
    beta: int = 20
    """How many sites to select."""
    ratio: float | None = None
    """The paper's lambda. `None` chooses it for each species."""
    shared_sites: bool = False
    """Whether all species use one panel of `beta` sites."""
    spare: int = 0
    """How many literals a clause may have beyond the fewest, where they make it safer."""
    effort: float = 1.0
    """Scales the solver's limit in site selection. At 0 the GRASP solution stands."""

    def __post_init__(self) -> None:
        if not 1 <= self.beta <= MOST_SITES:
            raise ValueError(f"beta is a number of sites from 1 to {MOST_SITES}, not {self.beta}")
        if self.ratio is not None and not 1 < self.ratio < math.inf:
            raise ValueError(f"lambda is a ratio above 1, not {self.ratio:g}")
        if not 0 <= self.spare <= MOST_SPARE:
            raise ValueError(f"spare is a number of literals from 0 to {MOST_SPARE}, not {self.spare}")
        if not 0 <= self.effort < math.inf:
            raise ValueError(f"effort is a factor of 0 or more, not {self.effort:g}")
