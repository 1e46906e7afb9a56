import numpy as np
import pytest
import torch

from dnabarcode.api import GAP, MISSING, Library, Run, Settings
from dnabarcode.testing import simulate


@pytest.fixture(autouse=True)
def one_thread():
    """These networks are tiny, and threads that wait for each other only slow them down."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="session")
def training_set():
    """Twelve species in 90 columns, some with a gap or missing data."""
    data = Library.build(simulate(specimens=4, length=90), Run()).training_set()
    data.reads.sites[1, 20:23], data.reads.sites[2, :11], data.reads.sites[3, -1] = GAP, MISSING, MISSING
    assert np.any(data.copies > 1)
    return data


@pytest.fixture(scope="session")
def ensemble():
    """Builds the classifier, on the CPU unless told otherwise. CNN2 is kept narrow."""
    registry = Run().registry

    def build(*models, run=None, options=None, **settings):
        settings = Settings(models=models, options={"cnn2": {"reduce": 64}} | (options or {}), **settings)
        defaults = {"threads": 1, "device": "cpu", "registry": registry, "settings": settings}
        return Run(**defaults | (run or {})).classifier("ensemble")

    return build
