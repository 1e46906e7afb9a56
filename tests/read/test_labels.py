"""From names as people write them to one tree."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dnabarcode.api import BarcodeError, UsageError, read_reference

MESSY = [
    "X1;tax=k:Animalia,f:Aidae,g:Aus,s:Aus_bus",
    "X2;tax=g:Aus,s:Aus bus",
    "X3;tax=k:Plantae,f:Aaceae,g:Aus,s:Aus_cus",
    "X4;tax=g:Aus,s:Aus_sp._2",
    "X5;tax=k:Animalia,g:Aus,s:AUS_BUS",
    "X6|Cus dus|matK",
    "X7|Cus eus|rbcL",
    "X8|None",
    "X1|Cus",
]
BOLD = ["AA1-11|Aus bus|rbcL", "AA2-11|Aus cus|rbcLa|AB123456", "AA3-11|Aus dus|matK", "AA4-11|Aus eus"]


@pytest.mark.parametrize(
    "name",
    [
        "Aus sp.",
        "Aus_sp",
        "Aus sp. 2",
        "Aus sp2",
        "Aus spp.",
        "Aus cf. bus",
        "Aus aff. bus",
        "cf. Aus bus",
        "Aus unidentified",
        "Aus Sp. 1",
        "Aus spec.",
        "Aus bus complex sp.",
    ],
)
def test_an_interim_name_counts_at_the_genus_unless_it_is_kept(labelled, name):
    reference = labelled("X1;tax=s:Aus bus", f"X2;tax=s:{name}")
    assert reference.lineages == [("Aus", "Aus bus"), ("Aus", "")]
    assert list(reference.interim) == ["X2"]
    kept = labelled("X1;tax=s:Aus bus", f"X2;tax=s:{name}", keep_interim=True)
    assert kept.lineages[1] == ("Aus", reference.interim["X2"])
    assert not kept.interim


@pytest.mark.parametrize(
    "name",
    ["unidentified", "None", "NA", "", "uncultured_bacterium", "Aus", "?", "n.a.", "N/D", "No ID", "not identified"],
)
def test_a_placeholder_counts_at_the_rank_above(labelled, name):
    assert labelled("X1;tax=g:Aus,s:Aus bus", f"X2;tax=g:Aus,s:{name}").lineages[1] == ("Aus", "")


@pytest.mark.parametrize(
    "name",
    [
        *[
            "Aus spinosa",
            "Aus affinis",
            "Aus c-nigrum",
            "Aus müllerí",
            "Aus \N{MULTIPLICATION SIGN} bus",
            "Aus bus var. cus",
            "Aus bus f. sp. cus",
            "Aus speciosa",
            "Aus genalis",
        ],
        *["Aus bus (L., 1758)", "Aus bus 'Ying \"red\"'", "Aus sp002345678"],
    ],
)
def test_a_real_name_survives(labelled, name):
    assert labelled(f"X1|{name}", f"X2;tax=g:Aus,s:{name};").lineages == [("Aus", name)] * 2


def test_a_library_of_numbered_morphospecies_alone_keeps_them(labelled):
    assert labelled("X1|Aus_sp1", "X2|Aus sp. 2").lineages == [("Aus", "Aus sp1"), ("Aus", "Aus sp. 2")]
    assert labelled("X1|Aus sp.", "X2|Cus sp.").ranks == ("genus",)


def test_a_lone_word_among_binomials_is_a_genus_and_a_family_is_not(labelled):
    reference = labelled("X1|Aus bus", "X2|Aus", "X3|Cus", "X4|Aidae", "X5|Diptera sp. 3", "X6|A17")
    assert reference.lineages == [("Aus", "Aus bus"), ("Aus", ""), ("Cus", ""), ("", "A17")]
    assert reference.set_aside == {"no usable name": 2}


def test_a_hybrids_name_that_was_cut_at_its_first_space_is_no_species(labelled):
    assert labelled("gb|X1|Aus_bus", "gb|X2|(Aus").set_aside == {"no usable name": 1}


def test_a_skipped_rank_is_filled_from_other_records(labelled):
    reference = labelled(
        "X1;tax=o:Oa,f:Aidae,g:Aus,s:bus", "X2;tax=o:Oa,g:Aus,s:bus", "X3;tax=g:Aus,s:cus", "X4;tax=o:Oa"
    )
    assert [lineage[:3] for lineage in reference.lineages] == [("Oa", "Aidae", "Aus")] * 3 + [("Oa", "", "")]
    assert reference.lineages[0] is reference.lineages[1]


def test_sources_that_differ_on_higher_names_make_one_tree(labelled):
    headers = [
        "X1;tax=k:Animalia,p:Pa,f:Aidae,g:Aus,s:bus",
        "X2;tax=k:Animalia,p:Pa,f:Cidae,g:Cus,s:bus",
        "X3;tax=k:Animalia,p:Pa,f:Cidae,g:Cus,s:dus",
        "X4;tax=k:Metazoa,p:Pa,f:Aidae,g:Eus,s:bus",
        "X5;tax=k:Metazoa,p:Pa,f:Fidae,g:Fus,s:bus",
        "X6;tax=k:Plantae,p:Pa,f:Gaceae,g:Gus,s:bus",
    ]
    reference = labelled(*headers)
    assert [lineage[0] for lineage in reference.lineages] == ["Animalia"] * 5 + ["Plantae"]
    assert "'Pa' under 'Animalia' and not 'Metazoa'" in " ".join(reference.notes)
    assert labelled(*headers[::-1]).lineages == reference.lineages[::-1]


def test_a_genus_under_two_parents_goes_where_its_specimens_are(labelled):
    lineages = ["f:Aidae,g:Aus,s:bus"] * 3 + ["f:Cidae,g:Aus,s:bus", "f:Cidae,g:Aus,s:cus", "f:Cidae,g:Cus,s:dus"]
    lineages += ["f:Cidae,g:Eus,s:Cus_dus"] * 2
    reference = labelled(*(f"X{number};tax={lineage}" for number, lineage in enumerate(lineages)))
    assert [lineage[:2] for lineage in reference.lineages] == [("Aidae", "Aus")] * 5 + [("Cidae", "Cus")] + [
        ("Cidae", "Eus")
    ] * 2
    assert [id for id, _, _ in reference.refiled] == ["X3", "X4"]


@pytest.mark.parametrize("above", [("k:Animalia", "k:Plantae"), ("f:Braconidae", "f:Araucariaceae")])
def test_a_plant_and_an_animal_may_have_one_binomial(labelled, above):
    reference = labelled(*(f"X1;tax={each},g:Agathis,s:montana" for each in above))
    assert len(set(reference.lineages)) == 2


@pytest.mark.parametrize(
    "name", ["Aus Meigen, 1803", "Aus (Aus)", "Aus L.", "Aus Cf. bus", "Aus BOLD:AAA1234", "Aus Malaise12"]
)
@pytest.mark.parametrize("header", ["X2|{}", "X2;tax=g:Aus,s:{};"])
def test_a_genus_with_its_author_or_a_tag_is_no_species(labelled, header, name):
    assert labelled("X1|Aus bus", header.format(name)).lineages == [("Aus", "Aus bus"), ("Aus", "")]


@pytest.mark.parametrize("tag", ["BOLD:AAA1234", "sp1"])
def test_a_bare_tag_is_a_species_only_where_none_is_described(labelled, tag):
    assert labelled("X1|Aus bus", f"X2;tax=g:Aus,s:{tag};").lineages[1] == ("Aus", "")
    assert labelled(f"X2;tax=g:Aus,s:{tag};").lineages[0][1].endswith(tag)


def test_labels_that_only_look_like_a_tagged_genus_stay_species_beside_a_binomial(labelled):
    headers = ["X1|Aus bus", "X2;tax=g:Cus,s:Cus M1", "X3;tax=g:Cus,s:sp1", "X4|Cod (Atlantic)"]
    assert [lineage[-1] for lineage in labelled(*headers).lineages] == ["Aus bus", "Cus M1", "sp1", "Cod (Atlantic)"]


def test_one_genus_name_in_two_kingdoms_is_two_taxa(labelled):
    reference = labelled("X1;tax=k:Animalia,g:Morus", "X2;tax=k:Plantae,f:Moraceae,g:Morus", "X3;tax=g:Morus")
    assert reference.lineages == [("Animalia", "", "Morus"), ("Plantae", "Moraceae", "Morus"), ("", "", "Morus")]
    assert "'Morus'" in reference.notes[0]


def test_spellings_of_a_name_are_joined_but_codes_are_not(labelled):
    reference = labelled("X1|Aus bus", "X2|aus bus", "X3|Aus Bus.", "X4|A1", "X5|a1")
    assert [lineage[-1] for lineage in reference.lineages] == ["Aus bus"] * 3 + ["A1", "a1"]


@pytest.mark.parametrize("authors", ["(Linnaeus, 1758)", "Denis & Schiffermüller 1775", "L.", "(L.) H.Karst."])
def test_a_name_with_its_authors_is_joined_to_the_bare_one(labelled, authors):
    reference = labelled("X1|Aus bus", f"X2|Aus bus {authors}", "X3|Aus bus PS1", "X4|Aus bus cus")
    assert [lineage[-1] for lineage in reference.lineages] == ["Aus bus", "Aus bus", "Aus bus PS1", "Aus bus cus"]
    assert "joined" in reference.notes[0]


@pytest.mark.parametrize("name", ["Aidae gen. sp. 3", "Aidae gen. n. sp. B", "Fungal endophyte", "Aaceae bacterium"])
@pytest.mark.parametrize("header", ["X2 {} isolate 7", "ENA|X2|X2.1 {} isolate 7", "X2|{}"])
def test_what_genbank_calls_an_unnamed_organism_is_no_species(labelled, header, name):
    assert labelled("X1|Aus bus", "X3|Aus bus", header.format(name)).lineages == [("Aus", "Aus bus")] * 2


def test_a_mixed_file_keeps_its_commonest_marker(labelled):
    reference = labelled(*BOLD)
    assert (reference.ids, reference.set_aside) == (["AA1-11", "AA2-11", "AA4-11"], {"another marker": 1})
    assert "matK 1" in reference.notes[0]


def test_another_marker_can_be_chosen(labelled):
    assert labelled(*BOLD, marker="MATK").ids == ["AA3-11", "AA4-11"]
    assert len(labelled(*BOLD, marker="matK,rbcLa")) == len(labelled(*BOLD, marker="all")) == 4
    with pytest.raises(UsageError, match="rbcL 2, matK 1"):
        labelled(*BOLD, marker="COI")


def test_markers_are_noticed_in_ncbi_descriptions(labelled):
    genes = ["cytochrome c oxidase subunit I (COI) gene", "COX1 gene", "16S ribosomal RNA gene", "mitochondrion"]
    assert labelled(*(f"X{number} Aus bus {gene}" for number, gene in enumerate(genes))).ids == ["X0", "X1", "X3"]


def test_a_locality_is_not_taken_for_a_marker(labelled):
    assert len(labelled("AA1-11|Aus bus|Peru", "AA2-11|Aus bus|Chile", "X1|Aus bus|B7", "X2|Aus bus|B8")) == 4


def test_unusable_records_are_set_aside_by_reason(saved):
    good = "".join(f">X{number}|Aus bus\nACGT\n" for number in range(2))
    bad = f">X|Aus bus\n>X|Aus bus\n--NN\n>X|Aus bus\nAC*GT\n>X\nACGT\n>X|Aus bus\n{'A' * 100_001}\n"
    reference = read_reference(saved(good + bad))
    assert reference.ids == ["X0", "X1"]
    assert reference.set_aside == {
        "no sequence": 2,
        "letters that are not DNA": 1,
        "no label": 1,
        "longer than the limit of 100,000 bases": 1,
    }
    with pytest.raises(BarcodeError, match=r"no usable record .*no sequence: 2"):
        read_reference(saved(bad))


def test_repeated_ids_lose_nothing_and_get_a_note(labelled):
    reference = labelled("X1|Aus bus", "X1|Aus cus")
    assert reference.ids == ["X1", "X1"]
    assert "repeated" in reference.notes[0]


@given(st.permutations(MESSY))
def test_the_order_of_records_changes_nothing(labelled, headers):
    def meaning(reference):
        return vars(reference) | {"ids": None, "lineages": sorted(zip(reference.ids, reference.lineages, strict=True))}

    assert meaning(labelled(*headers)) == meaning(labelled(*MESSY))
