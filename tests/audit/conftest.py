import pytest


@pytest.fixture(scope="session")
def audited(barcode, tmp_path_factory):
    """Audits `(id, lineage, sequence)` triples through the command line; gives the rows by kind of finding."""

    def run(specimens, *options, ranks="ofgs"):
        path = tmp_path_factory.mktemp("audit") / "library.fasta"
        with path.open("w") as out:
            for id, lineage, sequence in specimens:
                names = ",".join(f"{rank}:{name}" for rank, name in zip(ranks, lineage, strict=False))
                out.write(f">{id};tax={names.replace(' ', '_')};\n{sequence.decode()}\n")
        found = {}
        for row in barcode("audit", path, *options).rows:
            found.setdefault(row["finding"], []).append(row)
        return found

    return run
