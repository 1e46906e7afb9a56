"""Each header convention gives the right id and names."""

import hashlib
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dnabarcode.api import BarcodeError, UsageError

AUS = "genus=Aus species=Aus bus"
FLY = "kingdom=Animalia phylum=Arthropoda class=Insecta order=Diptera family=Aidae"
FUNGUS = "k__Fungi;p__Ascomycota;c__unidentified;o__Aales;f__Aales_fam_Incertae_sedis;g__Aus;s__Aus_bus"
FUNGUS_NAMES = f"kingdom=Fungi phylum=Ascomycota order=Aales {AUS}"
MICROBE = "domain=Bacteria phylum=Pota class=Cia order=Oales family=Faceae genus=Aus"
ALGA = "Eukaryota|TSAR|Alveolata|Dinoflagellata|Dinophyceae|Dinophyceae_X|Aaceae|Aus|Aus_bus"

HEADERS = [
    ("X1|Aus bus", "id|Species", AUS),
    ("X1|Aus_bus |ROM 17|COI", "id|Species", AUS),
    ("X1|A17", "id|Species", "species=A17"),
    ("X1|Aus bus PS1", "id|Species", f"{AUS} PS1"),
    ("X1|Aus_morphosp17;size=3", "id|Species", "genus=Aus species=Aus morphosp17"),
    ("X1|Aus_bus; size=3;", "id|Species", AUS),
    ("X1|COI-5P|Aus bus", "id|marker|Species", AUS),
    ("X1|Costa Rica|Aus bus", "id|...|Species", AUS),
    ("X1|Aus|bus", "id|Genus|species", AUS),
    ("Aus_bus|X1", "Species|id", AUS),
    ("X1;Aus bus;Canada", "id;Species", AUS),
    ("gnl|Aus_bus|X1", "gnl|Species|id", AUS),
    ("gnl|A17|X1", "gnl|Species|id", "species=A17"),
    ("gb|X1|Aus_bus", "gb|id|Species", AUS),
    (
        "X1|COI-5P|Peru|Animalia,Arthropoda,Insecta,Diptera,Aidae,None,Aus,Aus bus,None",
        "BOLD data package",
        f"{FLY} {AUS}",
    ),
    (
        "X1|COI-5P|Peru|Animalia,Arthropoda,Insecta,Diptera,Aidae,Ainae,Aini,Aus,Aus bus,Aus bus cus",
        "BOLD data package",
        f"{FLY} subfamily=Ainae tribe=Aini {AUS} cus",
    ),
    ("X1;size=2;tax=d:Eukaryota,f:Aidae,g:Aus,s:Aus_bus;", "SINTAX", f"domain=Eukaryota family=Aidae {AUS}"),
    ("X1;tax=f:Aidae,g:Aus", "SINTAX", "family=Aidae genus=Aus"),
    ("X1;tax=g:genus7,s:species15472;", "SINTAX", "genus=genus7 species=species15472"),
    (
        "X1;tax=k:Eukaryota_2759,o:order_Aidae_5,f:Aidae_5,g:Aus_6,s:Aus_bus_7",
        "SINTAX",
        f"kingdom=Eukaryota family=Aidae {AUS}",
    ),
    (f"Aus_bus|X1|SH1.09FU|reps|{FUNGUS}", "UNITE", FUNGUS_NAMES),
    (f"X1|{FUNGUS}|SH1.09FU", "UNITE", FUNGUS_NAMES),
    ("X1;k__Metazoa;g__Aus(Metazoa);s__bus", "EUKARYOME", f"kingdom=Metazoa {AUS}"),
    ('X1\tRoot;Bacteria;"Pota";Cia;Cidae;Oales;Oineae;Faceae;Aus', "RDP", MICROBE),
    (
        "X1 Aus bus; CBS 1\tLineage=Root;rootrank;Fungi;domain;Aaceae;family;Aus;genus",
        "RDP",
        f"domain=Fungi family=Aaceae {AUS}",
    ),
    (
        f"X1|18S_rRNA|nucleus|clone_7|{ALGA}",
        "PR2",
        "domain=Eukaryota supergroup=TSAR division=Alveolata subdivision=Dinoflagellata"
        f" class=Dinophyceae family=Aaceae {AUS}",
    ),
    ("X1 Animalia;Arthropoda;Insecta;Diptera;Aidae;Aus;bus", "id and lineage", f"{FLY} {AUS}"),
    ("X1 Aidae;Aus;Aus bus", "id and lineage", f"family=Aidae {AUS}"),
    ('X1 {"count":1,"species_name":"Aus bus"} Cus dus', "OBITools", AUS),
    ("X1 Aus bus", "NCBI", AUS),
    ("X1 Aus bus voucher B7 12S ribosomal RNA gene, partial; tRNA-Val; mitochondrial", "NCBI", AUS),
    ("X1 UNVERIFIED: Aus bus mitochondrion, complete genome", "NCBI", AUS),
    ("X1 Aus bus australis isolate 3", "NCBI", f"{AUS} australis"),
    ("X1 Aus bus var. cus maturase K", "NCBI", f"{AUS} var. cus"),
    ("X1 Aus bus x Aus cus clone 3", "NCBI", f"{AUS} x Aus cus"),
    ("X1 Aus x bus clone 3", "NCBI", "genus=Aus species=Aus x bus"),
    ("X1 Aus sp. B7 cytochrome b", "NCBI", "genus=Aus"),
    ("X1 COX1 [organism=Aus bus] [GeneID=1]", "NCBI", AUS),
    ("gi|7|emb|X1|AB1 A.bus 5.8S rRNA gene", "NCBI", "species=A. bus"),
    ("ENA|X|X1 Aus bus voucher B7 cytochrome oxidase subunit 1 (COI) gene", "ENA", AUS),
    ("ENA|X|X1 UNVERIFIED: Aus bus clone 3", "ENA", AUS),
    ("X1 Aus bus f. sp. cus isolate 3", "NCBI", f"{AUS} f. sp. cus"),
    ("X1 Aus bus group sp. B7 isolate 3", "NCBI", "genus=Aus"),
    ("X1 Aus bus species complex sp. isolate 3", "NCBI", "genus=Aus"),
    ("X1 Aus bus group I intron", "NCBI", AUS),
    ("X1 Aus endosymbiont of Cus dus 16S ribosomal RNA", "NCBI", "genus=Aus"),
    ("X1 Aus taxon Oaksoil isolate 3", "NCBI", "genus=Aus"),
    ("X1 Aus hybrid cultivar 'Peace' tRNA-Leu", "NCBI", "genus=Aus"),
    ("X1 Aus near bus isolate 3", "NCBI", "genus=Aus"),
    ("X1 Aus gene for 12S rRNA", "NCBI", "genus=Aus"),
    ("X1 Aus clade B isolate 3", "NCBI", "genus=Aus species=Aus clade B"),
    ("X1 Aus hybrida isolate 3", "NCBI", "genus=Aus species=Aus hybrida"),
    ("X1 Aus_bus_PS1", "id Genus_species", f"{AUS} PS1"),
    ("X1 Aus bus PS1", "id Genus species code", f"{AUS} PS1"),
]
GENERA = st.text(string.ascii_lowercase, min_size=2, max_size=7).map(lambda stem: f"{stem.capitalize()}ux")
EPITHETS = st.text(string.ascii_lowercase + "ëé", min_size=4, max_size=9)


def names(reference):
    return " ".join(f"{rank}={name}" for rank, name in zip(reference.ranks, reference.lineages[0], strict=True))


@pytest.mark.parametrize(("header", "convention", "expected"), HEADERS)
def test_a_convention(labelled, header, convention, expected):
    reference = labelled(header)
    assert (reference.ids, reference.convention, names(reference)) == (["X1"], convention, expected)


@given(
    st.sampled_from(["{}|{}", "{}|{}|COI-5P|AB123456", "gb|{}|{}", "gnl|{1}|{0}", "{};tax=s:{};", "{} {} isolate 3"]),
    st.sampled_from(["7", "AB123456.1", "NC_0123", "GBVL4094-11"]),
    GENERA,
    EPITHETS,
    st.sampled_from(" _"),
)
def test_any_binomial_is_read_the_same_in_any_convention(labelled, template, id, genus, epithet, space):
    reference = labelled(template.format(id, genus + space + epithet))
    assert (reference.ids, reference.lineages) == ([id], [(genus, f"{genus} {epithet}")])


@given(st.lists(st.sampled_from([*"|;, _:=.(\t", "Aus", "bus", "X1", "sp", ";tax=", "k__", "g:", "Root;", "gb|"])))
def test_any_header_gives_whole_lineages_or_a_refusal(labelled, pieces):
    try:
        reference = labelled("".join(pieces))
    except BarcodeError:
        return
    assert reference.ids[0]
    assert len(reference.lineages[0]) == len(reference.ranks)
    assert all(reference.lineages[0])


def test_silva_names_a_species_only_if_the_organism_is_not_a_host(labelled):
    top = "X.1.900 Bacteria;Pota;Cia;Oales;Faceae;Aus"
    assert names(labelled(f"{top};Aus bus DSM 7")) == f"{MICROBE} species=Aus bus"
    assert names(labelled(f"{top};Ixodes ricinus (tick)")) == MICROBE
    animal = labelled("X.1.900 Eukaryota;Opisthokonta;Metazoa (Animalia);Bilateria;Arthropoda;Aus bus (a fly)")
    assert names(animal) == f"domain=Eukaryota kingdom=Metazoa phylum=Arthropoda {AUS}"


def test_dada2_headers_have_no_id_so_the_sequence_gives_one(labelled):
    reference = labelled("Bacteria;Pota;Cia;Oales;Faceae;Aus;", "Bacteria;Pota;")
    assert names(reference) == MICROBE
    assert reference.lineages[1] == ("Bacteria", "Pota", "", "", "", "")
    assert reference.ids[0] == hashlib.md5(b"ACGTTGCA").hexdigest()


def test_lineages_of_uneven_depth_are_not_ranked_by_position(labelled):
    reference = labelled("X1 Metazoa;Ecdysozoa;Aidae;Aus;Aus bus", "X2 Metazoa;Cidae;Cus;Cus dus")
    assert reference.lineages == [("Metazoa", "Aidae", "Aus", "Aus bus"), ("Metazoa", "Cidae", "Cus", "Cus dus")]


@pytest.mark.parametrize("header", ["Aus_bus_X1", "X1_Aus_bus", "Aus bus|X1", "X1|Peru|Aus bus"])
def test_a_header_with_two_readings_gets_a_note(labelled, header):
    reference = labelled(header)
    assert names(reference) == AUS
    assert "--label-pattern" in reference.notes[0]


@pytest.mark.parametrize("header", ["otu1", "otu1;size=3", "X1|COI-5P", "gi|7|gb|X1|", "M04:51:1101 1:N:0:73"])
def test_a_file_without_labels_is_refused_with_a_sample_and_the_way_out(labelled, header):
    with pytest.raises(BarcodeError, match=r"--taxonomy.*--label-pattern") as refusal:
        labelled(header, header, "X1 Reverse strand")
    assert header in str(refusal.value)


def test_a_label_pattern_reads_anything_else(labelled):
    reference = labelled(
        "bus/Aus/Aidae/X1", "junk", label_pattern=r"(?P<species>\w+)/(?P<genus>\w+)/(?P<family>\w+)/(?P<id>.+)"
    )
    assert (reference.ids, names(reference), reference.set_aside) == (["X1"], f"family=Aidae {AUS}", {"no label": 1})
    assert labelled("X1 sp=A17", label_pattern="sp=(?P<species>.+)").ids == ["X1"]


@pytest.mark.parametrize("pattern", ["(", "(.+)", "(?P<id>.+)", "(?P<specie>.+)"])
def test_a_useless_label_pattern_is_a_usage_error(labelled, pattern):
    with pytest.raises(UsageError, match="--label-pattern"):
        labelled("X1|Aus bus", label_pattern=pattern)
