"""Every format gives the records that were written, however the file was saved."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import threading
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dnabarcode.api import BarcodeError, Record, read_records, read_reference
from dnabarcode.read.annotated import best_stretch

RECORDS = [Record("Aus_bus", b"ACGTAC-TGGNA"), Record("Aus_cus", b"ACGTACGTGGTA")]
FASTA = ">Aus_bus\nACGTAC-TGGNA\n>Aus_cus\nACGTACGTGGTA\n"
GENBANK = """\
LOCUS       XX000001                  12 bp    DNA     linear   INV 01-JAN-2020
DEFINITION  Aus bus cytochrome oxidase subunit 1 (COI) gene, partial cds.
ACCESSION   XX000001
VERSION     XX000001.1
SOURCE      mitochondrion Aus bus
  ORGANISM  Aus bus
            Eukaryota; Metazoa; Ecdysozoa; Arthropoda; Hexapoda; Insecta;
            Neoptera; Diptera; Aoidea; Aidae; Ainae; Aus.
FEATURES             Location/Qualifiers
     source          1..12
ORIGIN
        1 acgtacgtgg ta
//
"""
IDS = st.text("abcXYZ_|.:é0", max_size=8).map("s1{}".format)
SEQUENCES = st.text("ACGTNRY-", max_size=90)


def artifact(member, text):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("0123/metadata.yaml", "type: FeatureData")
        files.writestr(f"0123/data/{member}", text)
    return archive.getvalue()


FILES = {
    "fasta": FASTA,
    "fasta after comments": f"\n; by hand\n{FASTA}",
    "fastq": "@Aus_bus\nACGTAC-TGGNA\n+\n@IIIIIIIIIII\n@Aus_cus 1:N\nACGTACGTGGTA\n+Aus_cus\n>IIIIIIIIIII\n\n",
    "nexus": "#NEXUS\nbegin data; dimensions ntax=2 nchar=12; format datatype=dna gap=- missing=? matchchar=.;\n"
    "matrix\nAus_bus ACGTAC-TGG?A\nAus_cus ......G...T.\n;\nend;\n",
    "relaxed phylip": " 2 12\nAus_bus ACGTAC\nAus_cus ACGTAC\n\n-TGGNA\nGTGGTA\n",
    "sequential phylip": "2 12\nAus_bus   ACGTAC\n-TGGNA\nAus_cus   ACGTAC\nGTGGTA\n",
    "table": "id,sequence\nAus_bus,ACGTAC-TGGNA\nAus_cus,ACGTACGTGGTA\n",
    "qza": artifact("dna-sequences.fasta", FASTA),
    "gzip": gzip.compress(FASTA[:30].encode()) + gzip.compress(FASTA[30:].encode()),
    "bzip2": bz2.compress(FASTA.encode()),
    "xz": lzma.compress(FASTA.encode()),
}


@pytest.mark.parametrize("format", FILES)
def test_a_format_is_told_from_its_content(saved, format):
    path = saved(FILES[format], "misnamed.gz")
    assert list(read_records(path)) == RECORDS
    assert read_reference(path).lineages == [("Aus", "Aus bus"), ("Aus", "Aus cus")]


@pytest.mark.parametrize("format", ["fasta", "gzip", "table", "nexus"])
def test_standard_input_may_be_a_pipe_that_gives_a_byte_at_a_time(saved, monkeypatch, format):
    content = saved(FILES[format]).read_bytes()
    reading, writing = os.pipe()

    def trickle():
        for byte in content:
            os.write(writing, bytes([byte]))
        os.close(writing)

    writer = threading.Thread(target=trickle)
    writer.start()
    with os.fdopen(reading) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        assert list(read_records("-")) == RECORDS
    writer.join()


@given(
    records=st.lists(st.tuples(IDS, SEQUENCES), min_size=1, max_size=5),
    spelling=st.sampled_from([str, str.lower, lambda text: text.translate(str.maketrans("TN-", "U?.")), " ".join]),
    width=st.integers(1, 100),
    newline=st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    finished=st.booleans(),
)
def test_a_fasta_file_reads_the_same_however_it_was_saved(saved, records, spelling, width, newline, encoding, finished):
    lines = []
    for id, sequence in records:
        lines += [f">{id} a remark", *(spelling(sequence[at : at + width]) for at in range(0, len(sequence), width))]
    path = saved((newline.join(lines) + newline * finished).encode(encoding))
    assert list(read_records(path)) == [Record(id, sequence.encode()) for id, sequence in records]


@given(st.lists(st.tuples(IDS, SEQUENCES), min_size=1, max_size=5), st.sampled_from(["\n", "\r\n", "\r"]))
def test_fastq_keeps_every_record_empty_ones_too(saved, records, newline):
    text = "".join(f"@{id}\n{sequence}\n+\n{'@' * len(sequence)}\n" for id, sequence in records)
    assert list(read_records(saved(text.replace("\n", newline)))) == [Record(id, each.encode()) for id, each in records]


def test_records_survive_the_seams_between_blocks(saved):
    records = [Record(f"r{number}", b"ACGT"[: number % 5]) for number in range(150_000)]
    assert (
        list(read_records(saved(b"".join(b">%s\r\n%s\r\n" % (id.encode(), each) for id, each, *_ in records))))
        == records
    )


@given(st.sampled_from(sorted(FILES)), st.integers(0, 200), st.integers(0, 200), st.binary(max_size=3))
def test_a_mangled_file_is_read_or_refused_in_one_line(saved, format, start, cut, junk):
    content = saved(FILES[format]).read_bytes()
    start %= len(content)
    path = saved(content[:start] + junk + content[start + cut :])
    outcome = None
    try:
        assert all(set(record.sequence) <= set(b"ACGTRYKMSWBDHVN-") for record in read_records(path))
        read_reference(path)
    except BarcodeError as error:
        outcome = str(error)
    assert outcome is None or (str(path) in outcome and "\n" not in outcome)


def test_genbank_gives_the_ranks_that_can_be_told(saved):
    reference = read_reference(saved(GENBANK))
    assert (reference.ids, reference.sequences) == (["XX000001.1"], [b"ACGTACGTGGTA"])
    assert dict(zip(reference.ranks, reference.lineages[0], strict=True)) == {
        "domain": "Eukaryota",
        "kingdom": "Metazoa",
        "phylum": "Arthropoda",
        "class": "Insecta",
        "order": "Diptera",
        "family": "Aidae",
        "genus": "Aus",
        "species": "Aus bus",
    }


def test_an_animals_genus_that_ends_as_a_plants_order_is_no_order(saved):
    reference = read_reference(saved(GENBANK.replace("Aus", "Pimephales")))
    assert reference.lineages[0][-4:-1] == ("Diptera", "Aidae", "Pimephales")


def test_genbank_cut_in_mid_sequence_is_refused(saved):
    with pytest.raises(BarcodeError, match="cut short"):
        list(read_records(saved(GENBANK + GENBANK[:-8])))


def test_a_repeated_nexus_name_is_a_second_specimen(saved):
    text = (
        "#NEXUS\nbegin data; dimensions ntax=2 nchar=2; format datatype=dna; matrix\n'Aus bus' AC\n'Aus bus' AG\n;end;"
    )
    assert read_reference(saved(text)).lineages == [("Aus", "Aus bus")] * 2


def test_a_taxonomy_artifact_labels_a_sequence_artifact(saved):
    taxonomy = saved(artifact("taxonomy.tsv", "Feature ID\tTaxon\nAus_bus\tg__Xus; s__yus\n"), "taxa.qza")
    reference = read_reference(saved(FILES["qza"]), taxonomy=taxonomy)
    assert (reference.lineages, reference.set_aside) == ([("Xus", "Xus yus")], {"not in the taxonomy table": 1})


@given(st.lists(st.integers(0, 60), max_size=25))
def test_a_trace_is_trimmed_to_its_best_stretch(qualities):
    def score(stretch):
        return sum(0.05 - 10 ** (-quality / 10) for quality in qualities[stretch])

    ends = range(len(qualities) + 1)
    assert score(best_stretch(qualities)) == pytest.approx(max(score(slice(a, b)) for a in ends for b in ends))


@pytest.mark.parametrize(
    ("header", "id", "reads"),
    [
        ("otu1;size=25; from a pond", "otu1;size=25;", 25),
        ("otu1 from a pond;size=25", "otu1 from a pond;size=25", 25),
        ("otu1; size=25;", "otu1;", 25),
        ("otu1 forward_count=3; count=25;", "otu1", 25),
        ('otu1 {"match_count":3,"count":25}', "otu1", 25),
        ("AB1|Aus bus|COI-5P", "AB1|Aus", 1),
        ("gnl|Aus bus|17", "gnl|Aus bus|17", 1),
        ("Sample 2", "Sample 2", 1),
        ("", "record_1", 1),
    ],
)
def test_a_query_id_is_the_first_word_unless_that_would_lose_the_record(saved, header, id, reads):
    [record] = read_records(saved(f">{header}\nACGT\n"))
    assert (record.id, record.size) == (id, reads)


def test_fasta_and_fastq_do_not_import_biopython(saved):
    script = (
        "import sys; from dnabarcode.read import reference, sequences;"
        "reference.read_reference(sys.argv[1]); list(sequences.read_records(sys.argv[2]));"
        "sys.exit('Bio' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, saved(FASTA), saved(FILES["fastq"], "reads")], check=True)
