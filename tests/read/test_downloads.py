"""Real files, as they were downloaded."""

from collections import Counter

import pytest

from dnabarcode.api import read_records, read_reference

# file: records, references kept, the first id, and the end of its lineage
LABELLED = {
    "bold_datapackage_2023.tsv": (30, 30, "AAASF001-17", "Psychodidae;Phlebotominae;Lutzomyia;Lutzomyia cruciata"),
    "bold_rbcl_conifers.fasta": (352, 352, "GBVL4094-11", "Chamaecyparis;Chamaecyparis formosensis"),
    "bold_v3_combined.tsv": (30, 30, "CNGAO020-15", "Crambidae;Scopariinae;Scoparia;Scoparia biplagialis"),
    "bold_v4.fasta": (40, 38, "ABEE117-17", "Coelioxys;Coelioxys elongata"),
    "bold_v4_combined.tsv": (30, 23, "ABEE117-17", "Megachilinae;Coelioxys;Coelioxys elongata"),
    "bold_v4_mixed_markers.fasta": (40, 26, "GBVL4092-11", "Chamaecyparis;Chamaecyparis formosensis"),
    "bold_v5_bcdm.tsv": (30, 29, "ARCHR068-11", "Chironominae;Tanytarsini;Paratanytarsus;"),
    "bold_v5_chironominae_uncleaned.tsv.gz": (2006, 1648, "ARCHR068-11", "Chironominae;Tanytarsini;Paratanytarsus;"),
    "dada2_assignSpecies.fasta": (14, 14, "S003281126", "Rhodococcus;Rhodococcus erythropolis"),
    "dada2_assignTaxonomy_12s.fasta": (30, 30, "af2e1d0dfb41527917d79d00db466bca", "Moolgarda;Moolgarda cunnesius"),
    "dada2_assignTaxonomy_16s.fasta": (30, 30, "b8aedf46b39b870bbd2ff412cc84bc2b", "Mycobacteriaceae;Mycobacterium"),
    "eukaryome.fasta": (30, 30, "AABX02000063", "Peronosporaceae;Phytophthora;"),
    "genbank_coi.gb": (25, 25, "MF918302.1", "Arachnida;Sarcoptiformes;Ceratozetidae;Jugatala;"),
    "midori2_qiime.fasta": (3, 3, "MH910097.1.5937.6236", "Flabellinia;;Vannellidae;Paravannella;Paravannella minima"),
    "ncbi_gi_style.fasta": (30, 30, "Z78533.1", "C. irapeanum"),
    "obitools4_refdb.fasta": (30, 27, "AY189646", "Homo;Homo sapiens"),
    "pr2_mothur.fasta": (3, 3, "AM235536.1.1627_U", "Embryophyceae;;;Uromyrtus;Uromyrtus metrosideros"),
    "primates_mtDNA.nex": (12, 12, "Tarsius_syrichta", "Tarsius;Tarsius syrichta"),
    "qiime2_ref_seqs.qza": (
        108,
        108,
        "SH077321.07FU_JX905543_refs",
        "Chytridiales;;Delfinachytrium;Delfinachytrium mesopotamicum",
    ),
    "qiime2_seqs.fasta": (30, 30, "KF374990.1", "Mugilidae;Moolgarda;Moolgarda cunnesius"),
    "rdp_lineage_download.fasta": (6, 6, "S000448483", "Polyporales;Sparassidaceae;Sparassis;Sparassis crispa"),
    "rdp_trainset.fasta": (30, 30, "EU861894|S001148199", "Armatimonadaceae;Armatimonas/Armatimonadetes_gp1"),
    "silva_rna.fasta": (30, 30, "GCVF01000431.1.2369", "Oceanospirillales;Alcanivoraceae;Alcanivorax;"),
    "sintax_bold.fasta": (30, 30, "BOLD:AAM6654|BBDEE742-10|Canada", "Hybotidae;Syndyas;Syndyas dorsalis"),
    "sintax_unite.fasta": (30, 30, "Glomeraceae_sp|UDB03134222|SH1027952.09FU|reps|", "Glomerales;Glomeraceae;;"),
    "unite_general_v7.fasta": (30, 30, "KJ484724", "Fungi;Glomeromycota;;;;;"),
    "unite_general_v9.fasta": (30, 30, "UDB03134222", "Glomerales;Glomeraceae;;"),
}
TAXONOMIES = {
    "midori2_qiime.fasta": "midori2_qiime_taxon.tsv",
    "pr2_mothur.fasta": "pr2_mothur.tax",
    "qiime2_ref_seqs.qza": "qiime2_ref_taxa.qza",
    "qiime2_seqs.fasta": "qiime2_taxonomy.tsv",
}
UNLABELLED = {
    "amplicon_12s_R1.fastq": (50, "M04020:51:000000000-D2B0N:1:1101:13997:1889"),
    "amplicon_12s_R2.fastq": (50, "M04020:51:000000000-D2B0N:1:1101:13997:1889"),
    "asvs_coi_md5.fasta": (50, "3dfee04ac58c07beeb420ac628d6eef9"),
    "fish_12s.phy": (354, "KC292935.1"),
    "ncbi_rescript.fasta": (2, "M59083.2"),
    "obitools4_queries.fasta": (8, "HELIUM_000100422_612GNAAXX:7:118:3572:14633#0/1_sub[28..126]"),
    "otus_size.fasta": (50, "b235271fbc8a6c9d990037857189ee9a;size=22254"),
}


@pytest.mark.parametrize("name", LABELLED)
def test_a_labelled_file(data, name):
    records, kept, id, ending = LABELLED[name]
    path = data / "formats" / name
    reference = read_reference(path, taxonomy=path.with_name(TAXONOMIES[name]) if name in TAXONOMIES else None)
    assert len(list(read_records(path))) == records == kept + sum(reference.set_aside.values())
    assert (len(reference), reference.ids[0]) == (kept, id)
    assert ";".join(reference.lineages[0])[-len(ending) :] == ending


@pytest.mark.parametrize("name", UNLABELLED)
def test_an_unlabelled_file_serves_as_reads_but_not_as_a_reference(barcode, data, example_db, tmp_path, name):
    rows = barcode("classify", data / "formats" / name, "--db", example_db).rows
    assert (len(rows), rows[0]["id"]) == UNLABELLED[name]
    refusal = barcode("train", data / "formats" / name, "-o", tmp_path / "never.barcode")
    assert (refusal.status, rows[0]["id"] in refusal.stderr, "--taxonomy" in refusal.stderr) == (1, True, True)


def test_two_traces_of_one_mosquito_are_one_coi_on_opposite_strands(barcode, data):
    traces = sorted((data / "formats").glob("*.ab1"))
    records = [next(read_records(path)) for path in traces]
    assert all(0 < sum(record.doubts) < 0.1 * len(record.sequence) for record in records)
    forward, reverse = (record.sequence for record in records)
    assert forward[100:550] in reverse.translate(bytes.maketrans(b"ACGT", b"TGCA"))[::-1]
    assert b"N" not in forward + reverse
    rows = barcode("classify", *traces, "--db", data / "formats" / "bold_v5_chironominae_uncleaned.tsv.gz").rows
    assert [(row["id"], row["strand"]) for row in rows] == [(traces[0].stem, "+"), (traces[1].stem, "-")]
    assert not any(row["species"] for row in rows)


def test_a_raw_edna_run_classifies_with_its_primers_on(barcode, data):
    rows = barcode(
        "classify", data / "reads" / "edna-12s-R1.fastq.gz", "--db", data / "reads" / "mifish-12s.fasta.gz"
    ).rows
    assert len(rows) == 6714
    assert Counter(row["status"] for row in rows)["no_match"] < 0.1 * len(rows)
    assert len({row["taxon"] for row in rows if row["status"] == "assigned"}) < 25  # Poor tails could add dozens.
