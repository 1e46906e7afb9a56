"""What a caller from Python can give that the command line cannot."""

import numpy as np
import pytest

from dnabarcode import api


@pytest.fixture(scope="module")
def reference(example):
    return api.read_reference(example / "reference.fasta")


def test_a_record_may_be_in_lower_case_rna_or_lines(reference, example_db):
    plain = reference.sequences[0]
    forms = plain, plain.lower(), plain[:200] + plain[200:].lower(), plain.replace(b"T", b"U")
    records = [api.Record("", form) for form in (*forms, plain[:60] + b"\r\n" + plain[60:])]
    first, *others = (call for _, call in api.classify(api.load(example_db), records))
    assert (first.status, first.overlap) == ("assigned", len(plain))
    assert others == [first] * 4


@pytest.mark.parametrize(
    "given", [{"recipe": "Paper"}, {"members": 0}, {"epochs": 0}, {"seed": -1}, {"classifiers": "blog"}]
)
def test_a_bad_setting_is_refused_by_name(reference, given):
    with pytest.raises(api.UsageError, match=f"^{next(iter(given))} is "):
        api.train(reference, api.Settings(models=["cnn1"], **given))


def test_settings_may_come_from_numpy(reference, tmp_path):
    settings = api.Settings(["blog"], seed=np.int64(2), options={"blog": {"beta": np.int64(5)}})
    api.save(api.train(reference, settings), tmp_path / "db")
    saved = api.load(tmp_path / "db").settings
    assert (saved.seed, saved.options["blog"]["beta"]) == (2, 5)


def test_a_run_needs_a_thread():
    with pytest.raises(api.UsageError, match="at least 1"):
        api.Run(threads=0)
