import numpy as np

from dnabarcode.api import Array, SiteEncoder


class Chemistry(SiteEncoder):
    """Is the base a purine, an amino base, strongly paired?"""

    span = 1

    def table(self, member: int = 0) -> Array:
        a, c, g, t, missing = (1, 1, -1), (-1, 1, 1), (1, -1, 1), (-1, -1, -1), (0, 0, 0)
        return np.array([a, c, g, t, missing], np.float32)
