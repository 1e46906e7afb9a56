import gzip

import numpy as np
import pytest
from safetensors.numpy import load_file

from dnabarcode import api
from dnabarcode.run.checkpoints import Checkpoints
from dnabarcode.write.container import read_container, write_container


def test_a_trained_file_is_plain_safetensors(example_db):
    mapped, _ = read_container(example_db)
    plain = load_file(example_db)
    assert all(np.array_equal(array, plain[name]) for name, array in mapped.items())


def test_saving_and_loading_changes_no_call(example, tmp_path):
    trained = api.train(api.read_reference(example / "reference.fasta"))
    api.save(trained, tmp_path / "db")
    records = list(api.read_records(example / "reads.fasta"))
    assert list(api.classify(api.load(tmp_path / "db"), records)) == list(api.classify(trained, records))


@pytest.mark.parametrize("place", [0.0002, 0.002, 0.1, 0.6, 0.999])
def test_any_damage_is_noticed(example_db, tmp_path, place):
    whole = bytearray(example_db.read_bytes())
    spot = int(place * len(whole))
    for damaged in (whole[:spot], whole[:spot] + bytes([whole[spot] ^ 1]) + whole[spot + 1 :]):
        (tmp_path / "db").write_bytes(damaged)
        with pytest.raises(api.BarcodeError, match="damaged or cut short"):
            api.load(tmp_path / "db")


def test_a_newer_format_says_so(barcode, example_db, tmp_path):
    arrays, values = read_container(example_db)
    write_container(tmp_path / "db", arrays, values | {"format": 99})
    outcome = barcode("info", tmp_path / "db")
    assert outcome.status == 1
    assert "has format 99" in outcome.stderr


def test_a_compressed_trained_file_says_so(barcode, example, example_db, tmp_path):
    (packed := tmp_path / "library.barcode.gz").write_bytes(gzip.compress(example_db.read_bytes()))
    assert "give it to --db, uncompressed" in barcode("classify", example / "reads.fasta", "--db", packed).stderr
    assert "unpack it" in barcode("info", packed).stderr


def test_checkpoints_keep_to_their_scope_and_their_own_files(tmp_path):
    checkpoints = Checkpoints(tmp_path / "parts").within("these data")
    checkpoints.put("member", {"weights": np.arange(3)})
    assert checkpoints.get("member")["weights"].tolist() == [0, 1, 2]
    assert checkpoints.within("other settings").get("member") is None
    (tmp_path / "parts" / "notes.txt").write_text("mine")
    checkpoints.clear()
    assert [path.name for path in (tmp_path / "parts").iterdir()] == ["notes.txt"]
