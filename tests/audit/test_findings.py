import numpy as np
import pytest

from dnabarcode.testing import mutated, simulate

LIBRARY = simulate(families=3, genera=2, species=3, specimens=6, length=400, seed=3)
CLEAN = list(zip(LIBRARY.ids, LIBRARY.lineages, LIBRARY.sequences, strict=True))
LINEAGES = {lineage[-1]: lineage for lineage in LIBRARY.lineages}
BARCODES = {lineage[-1]: sequence for _, lineage, sequence in CLEAN}


def changed(species, rate, seed=0):
    return mutated(BARCODES[species], rate, np.random.default_rng(seed))


def column(rows, *names):
    return [tuple(row[name] for name in names) if names[1:] else row[names[0]] for row in rows]


def test_a_clean_library_has_no_faults(audited):
    found = audited(CLEAN)
    assert set(found) == {"barcode_gap", "accuracy", "mini_barcode"}
    assert sorted(column(found["barcode_gap"], "taxon")) == sorted(LINEAGES)


@pytest.mark.parametrize("wrong", ["Fictella nigra", "Simulops alba"], ids=["congener", "another family"])
def test_a_wrong_label_is_found_with_the_likelier_name(audited, wrong):
    found = audited([*CLEAN, ("wrong", LINEAGES[wrong], changed("Fictella alba", 0.005))])
    [row] = found["mislabel"]
    assert (row["id"], row["taxon"], row["other_taxon"]) == ("wrong", wrong, "Fictella alba")
    assert float(row["other_distance"]) < 1 < 2.5 < float(row["own_distance"])
    assert row["other_id"] in [id for id, lineage, _ in CLEAN if lineage[-1] == "Fictella alba"]
    assert all("mislabel" in row["evidence"] for row in found["no_gap"])


def test_two_wrong_labels_do_not_vouch_for_each_other(audited):
    crowd = [(f"more{i}", LINEAGES["Fictella alba"], changed("Fictella alba", 0.002, i)) for i in range(12)]
    pair = [(id, LINEAGES["Simulops alba"], BARCODES["Fictella alba"]) for id in ("one", "two")]
    assert column(audited(CLEAN + crowd + pair)["mislabel"], "id") == ["one", "two"]


def test_a_wrong_record_that_is_there_twice_is_found_far_from_home(audited):
    pair = [(id, LINEAGES["Simulops alba"], BARCODES["Fictella alba"]) for id in ("one", "two")]
    found = audited(CLEAN + pair)["mislabel"]
    assert column(found, "id", "other_taxon") == [("one", "Fictella alba"), ("two", "Fictella alba")]


def test_a_wrong_label_is_found_on_a_mini_barcode(audited):
    found = audited([*CLEAN, ("wrong", LINEAGES["Simulops alba"], BARCODES["Fictella alba"][:170])])
    assert column(found["mislabel"], "id", "other_taxon") == [("wrong", "Fictella alba")]


@pytest.mark.parametrize("name", ["Fictella alba minor", "Fictella alba x Fictella nigra"])
def test_a_subspecies_or_hybrid_with_its_parents_barcode_is_no_mislabel(audited, name):
    lineage, own = (*LINEAGES["Fictella alba"][:3], name), changed("Fictella alba", 0.05)
    added = [("a", lineage, own), ("b", lineage, own), ("c", lineage, BARCODES["Fictella alba"])]
    assert "mislabel" not in audited(CLEAN + added)


def test_a_species_whose_sequences_cannot_be_compared_has_no_measured_gap(audited):
    lineage, whole = (*LINEAGES["Fictella alba"][:3], "Fictella sola"), changed("Fictella alba", 0.05)
    found = audited([*CLEAN, ("head", lineage, whole[:210]), ("tail", lineage, whole[190:])])
    assert column(found["gap_unknown"], "taxon") == ["Fictella sola"]


def test_subspecies_that_are_named_as_their_species_count_as_right(audited):
    split = [
        (id, (*lineage[:3], f"{lineage[3]} {('major', 'minor')[i % 2]}"), BARCODES[lineage[3]])
        for i, (id, lineage, _) in enumerate(CLEAN)
    ]
    assert audited(split)["accuracy"][-1]["evidence"].startswith("100.00% right")


def test_a_species_that_the_library_lacks_is_found_under_a_wrong_label(audited):
    absent = [each for each in CLEAN if each[1][-1] != "Fictella alba"]
    [row] = audited([*absent, ("wrong", LINEAGES["Simulops alba"], BARCODES["Fictella alba"])])["mislabel"]
    assert (row["id"], row["other_taxon"]) == ("wrong", "Fictella")


def test_the_only_true_specimen_is_not_blamed_for_an_impostor(audited):
    lone = (*LINEAGES["Fictella alba"][:3], "Fictella sola")
    added = [("true", lone, changed("Fictella alba", 0.008)), ("impostor", lone, BARCODES["Simulops alba"])]
    assert column(audited(CLEAN + added)["mislabel"], "id") == ["impostor"]


def test_two_strays_do_not_lend_each_other_a_name(audited):
    stray = changed("Fictella alba", 0.12)
    found = audited([*CLEAN, ("one", LINEAGES["Simulops alba"], stray), ("two", LINEAGES["Imaginops alba"], stray)])
    assert sorted(column(found["mislabel"], "id", "other_taxon")) == [("one", ""), ("two", "")]


def test_one_sequence_may_share_a_barcode_with_a_congener_but_not_with_another_family(audited):
    sister = (*LINEAGES["Fictella alba"][:3], "Fictella sola")
    stranger = (*LINEAGES["Simulops alba"][:3], "Simulops sola")
    found = audited(
        [*CLEAN, ("sister", sister, BARCODES["Fictella alba"]), ("stranger", stranger, BARCODES["Imaginops alba"])]
    )
    assert column(found["mislabel"], "id", "other_taxon") == [("stranger", "Imaginops alba")]
    assert column(found["single_sequence"], "id", "other_distance") == [("sister", "0.0000"), ("stranger", "0.0000")]


def test_species_that_share_barcodes_form_one_group_and_are_not_mislabels(audited):
    genus, first = LINEAGES["Fictella alba"][:3], changed("Fictella alba", 0.06)
    second = mutated(first, 0.008, np.random.default_rng(1))
    owners = {"Fictella una": [first] * 2, "Fictella media": [first, second[20:]], "Fictella tertia": [second] * 2}
    added = [(f"{name[9:]}{i}", (*genus, name), each) for name, own in owners.items() for i, each in enumerate(own)]
    found = audited(CLEAN + added)
    assert "mislabel" not in found
    assert column(found["shared_barcode"], "taxon", "other_taxon") == [
        ("Fictella media", "Fictella tertia; Fictella una"),
        ("Fictella tertia", "Fictella media"),
        ("Fictella una", "Fictella media"),
    ]
    assert all(row["evidence"].startswith("group 1, of 3 species") for row in found["shared_barcode"])


def test_a_scrap_is_no_evidence_of_a_shared_barcode(audited):
    found = audited([*CLEAN, ("scrap", LINEAGES["Fictella nigra"], BARCODES["Fictella alba"][:60])])
    assert not {"shared_barcode", "no_gap", "mislabel"} & set(found)


def test_reversed_and_off_marker_sequences(audited):
    turned = BARCODES["Fictella alba"].translate(bytes.maketrans(b"ACGT", b"TGCA"))[::-1]
    foreign = changed("Fictella alba", 0.75)
    others = [(f"foreign{i}", LINEAGES[name], foreign) for i, name in enumerate(["Fictops alba", "Fictops nigra"])]
    found = audited([*CLEAN, ("turned", LINEAGES["Fictella alba"], turned), *others])
    assert column(found["reversed"], "id") == ["turned"]
    assert column(found["off_marker"], "id") == ["foreign0", "foreign1"]
    assert "mislabel" not in found


def test_in_a_very_short_marker_only_a_long_sequence_is_off_marker(audited):
    short = [(id, lineage, sequence[:40]) for id, lineage, sequence in CLEAN]
    odd = [(f"odd{n}", LINEAGES["Fictops alba"], changed("Fictella alba", 0.75)[-n:]) for n in (30, 200)]
    assert column(audited(short + odd)["off_marker"], "id") == ["odd200"]


@pytest.mark.parametrize(("options", "counted"), [((), "Fictella"), (("--keep-interim",), "Fictella sp. 2")])
def test_interim_names(audited, options, counted):
    lineage = (*LINEAGES["Fictella alba"][:3], "Fictella sp. 2")
    found = audited([*CLEAN, ("open", lineage, BARCODES["Fictella alba"])], *options)
    assert column(found["interim_name"], "id", "taxon", "evidence") == [
        ("open", "Fictella sp. 2", f"counts as {counted}")
    ]
    assert "mislabel" not in found


def test_a_conflict_is_named_once_where_the_lineages_part(audited):
    moved = ("Simulata", "Simulidae", "Fictella", "Fictella alba")
    renamed = (*LINEAGES["Fictops alba"][:3], "Alia alba")
    added = [("moved", moved, BARCODES["Fictella alba"]), ("renamed", renamed, changed("Fictops alba", 0.04))]
    found = audited(CLEAN + added)
    assert column(found["conflicting_lineage"], "id", "taxon", "evidence") == [
        ("moved", "Fictella", "the genus stands under family Fictidae (18) and family Simulidae (1)"),
        ("renamed", "Alia alba", "the species stands under genus Fictops"),
    ]
    assert "mislabel" not in found


def test_the_order_of_references_and_the_threads_change_nothing(audited):
    faulty = [
        *CLEAN,
        *((f"wrong{i}", LINEAGES[name], BARCODES["Fictops rubra"]) for i, name in enumerate(list(LINEAGES)[:3])),
    ]
    assert audited(faulty, "--threads", 1) == audited(faulty[::-1], "--threads", 2)


@pytest.mark.parametrize(
    ("specimens", "ranks", "kinds"),
    [
        (CLEAN[:1], "ofgs", {"single_sequence"}),
        (CLEAN[:6], "ofgs", {"barcode_gap"}),
        (CLEAN[::6], "ofgs", {"single_sequence"}),
        ([(id, lineage[2:3], sequence) for id, lineage, sequence in CLEAN[:36]], "g", {"barcode_gap"}),
        ([(id, lineage, sequence[:9]) for id, lineage, sequence in CLEAN[:7]], "ofgs", None),
    ],
    ids=["one sequence", "one species", "no second specimens", "genera only", "too short to align"],
)
def test_libraries_with_little_to_compare(audited, tmp_path, specimens, ranks, kinds):
    found = audited(specimens, "--report", tmp_path / "audit.html", ranks=ranks)
    assert len(found["accuracy"]) == len(ranks)
    assert "mislabel" not in found
    assert kinds is None or set(found) - {"accuracy", "mini_barcode"} == kinds
    assert "nan" not in str(found)
    assert tmp_path.joinpath("audit.html").exists()


def test_the_table_cannot_replace_the_reference(barcode, tmp_path):
    reference = tmp_path / "library.fasta"
    reference.write_text(text := ">a|Aus bus\nACGT\n")
    assert barcode("audit", reference, "-o", reference).status == 2
    assert barcode("audit", reference, "--report", reference).status == 2
    assert reference.read_text() == text
