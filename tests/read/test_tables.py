"""Tables as spreadsheets save them, and as BOLD, QIIME 2 and mothur write them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dnabarcode.api import BarcodeError, Record, read_records, read_reference

ROWS = [
    {"Sample ID": "s 1", "Species": "Aus müllerí", "Sequence": "ACGT", "Notes": 'two\nlines; "quoted", even'},
    {"Sample ID": "s2", "Species": "Aus bus (L., 1758)", "Sequence": "acgu", "Notes": ""},
]


@given(
    columns=st.permutations(list(ROWS[0])),
    case=st.sampled_from([str, str.upper, str.lower, lambda heading: f" {heading.replace(' ', '_')} "]),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["Sequences"], []], [["Our species, 2024", "", "", ""]]]),
    gap=st.sampled_from([[], [[]], [["", "", "", ""]]]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_a_table_reads_the_same_however_it_was_saved(
    saved, columns, case, delimiter, quoting, title, gap, newline, encoding
):
    first, second = ([row[column] for column in columns] for row in ROWS)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    writer.writerows([*title, map(case, columns), first, *gap, second, *gap])
    path = saved(text.getvalue().replace("\n", newline).encode(encoding))
    assert list(read_records(path)) == [Record("s 1", b"ACGT"), Record("s2", b"ACGT")]
    reference = read_reference(path)
    assert (reference.lineages, reference.set_aside) == ([("Aus", row["Species"]) for row in ROWS], {})


def test_bold_rows_may_hold_stray_quotes_and_carriage_returns(saved):
    header = "processid\tgenus_name\tspecies_name\tsubspecies_name\tnotes\tmarkercode\tnucleotides\t\rimages\n"
    rows = [
        'AA1-11\tAus\tAus bus\tAus bus cus\t"unclosed\tCOI-5P\tACGT\t\r\n',
        'AA2-11\tAus\t \t\t5" long\tCOI-5P\tACGA\t\r\n',
        "AA3-11\tAus\tAus bus\tNone\t\tNone\tNone\t\r\n",
    ]
    reference = read_reference(saved(header + "".join(rows) + header))
    assert (reference.lineages, reference.set_aside) == ([("Aus", "Aus bus cus"), ("Aus", "")], {"no sequence": 1})


@pytest.mark.parametrize(
    "table",
    [
        "Feature ID\tTaxon\tConfidence\n#q2:types\tcategorical\tnumeric\nX1\tf__Aidae; g__Aus; s__bus\t0.9\n",
        "X1\tAidae(100);Aus(100);Aus_bus(98);\nX2\tAidae;Aus;Aus_unclassified;\n",
        "X1\tD_0__Aidae;D_1__Aus;D_2__Aus bus\n",
        "X1\tAidae;Aus;Aus bus;NA;NA\n",
        "Lineages\n\nID;Family;Genus;Species\nX1;Aidae;Aus;bus\nX1;Aidae;Aus;bus\n",
        '"","Family","Species"\n"X1","Aidae","Aus bus"\n',
        "Family\tGenus\tSpecies\nX1\tAidae\tAus\tbus\nX2\tAidae\tAus\tNA\n",
        "id,Order,Family,Genus,Species\nX1,o__,f__Aidae,g__Aus,s__bus\n",
    ],
)
def test_a_taxonomy_table_labels_sequences_by_id(saved, table):
    reference = read_reference(saved(">X1;size=4 Cus dus\nACGT\n"), taxonomy=saved(table, "taxonomy"))
    assert (reference.ids, reference.ranks) == (["X1"], ("family", "genus", "species"))
    assert reference.lineages == [("Aidae", "Aus", "Aus bus")]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,species,sequence\ns1,Aus bus, 1758,ACGT\n", "line 2: 4 fields under 3 headings"),
        ('id,species,sequence\ns1,"Aus bus,ACGT\ns2,Aus cus,ACGT\n', "line 2: a quoted field is broken"),
        ("id,species,Species,sequence\ns1,Aus bus,Aus cus,ACGT\n", "two columns named 'species'"),
        ("id,Art,sequence\ns1,Aus bus,ACGT\n", "column species"),
        ("id,species,bases\ns1,Aus bus,ACGT\n", "a column named sequence"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(saved, table, message):
    with pytest.raises(BarcodeError, match=message):
        read_reference(saved(table))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("X1\tAus bus\nX1\tAus cus\n", "line 2: 'X1' has a second, different lineage"),
        ("Y1\tAus bus\n", "no id of .* such as 'X1'"),
        (">X1\nACGT\n", "not a taxonomy table"),
        ("X1\tAidae\tAus\tAus bus\n", "a column for each rank, but no header"),
    ],
)
def test_a_wrong_taxonomy_table_is_refused(saved, table, message):
    with pytest.raises(BarcodeError, match=message):
        read_reference(saved(">X1\nACGT\n"), taxonomy=saved(table, "taxonomy"))


@pytest.mark.parametrize(("samples", "ids"), [(("pond", "pond"), ["1", "2"]), (("s1", "s2"), ["s1", "s2"])])
@pytest.mark.parametrize("heading", ["sample", "sample_id"])
def test_a_column_of_samples_gives_the_ids_unless_it_repeats(saved, heading, samples, ids):
    table = '"","{}","sequence"\n"1","{}","ACGT"\n"2","{}","ACGA"\n'.format(heading, *samples)
    assert [record.id for record in read_records(saved(table))] == ids


def test_a_late_change_of_encoding_is_refused_only_in_a_field_that_is_used(saved):
    top = b"id,species,sequence,collector\n" + b"s1,Aus bus,%s,Ann\n" % (b"A" * 1000) * 1100
    assert len(read_reference(saved(top + b"s2,Aus bus,ACGT,M\xfcller\n"))) == 1101
    with pytest.raises(BarcodeError, match="save the file as UTF-8"):
        read_reference(saved(top + b"s2,Aus m\xfclleri,ACGT,Ann\n"))


@pytest.mark.parametrize(
    ("cells", "sizes"),
    [
        (["25", "0", " 3 "], [25, 0, 3]),
        (["1e+05", "12.0", ""], [100_000, 12, 1]),
        (['"12,345"', "1 234"], [12_345, 1234]),
    ],
    ids=["counts", "from R and pandas", "from a spreadsheet"],
)
def test_a_row_counts_as_its_abundance(saved, cells, sizes):
    path = saved("ASV,Sequence,Read count\n" + "".join(f"a,ACGT,{cell}\n" for cell in cells))
    assert [record.size for record in read_records(path)] == sizes


def test_a_row_of_totals_does_not_count_the_reads_again(saved):
    assert [record.size for record in read_records(saved("id,sequence,reads\na,ACGT,25\nTotal,,25\n"))] == [25, 1]


@pytest.mark.parametrize("cell", ["many", "0.5", "0,125", "12.000", "-3", "1.25e+01", "inf"])
def test_an_abundance_that_is_no_count_is_refused(saved, cell):
    with pytest.raises(BarcodeError, match=r"abundance of 'b' is .* not a whole number.* rename that column"):
        list(read_records(saved(f"id;sequence;abundance\na;ACGT;2\nb;ACGT;{cell}\n")))


def test_an_abundance_is_no_label(saved):
    table = saved("id,sequence,count\nX1|Aus bus,ACGT,2\n")
    assert read_reference(table).lineages == [("Aus", "Aus bus")]
    taxonomy = saved("id,species,count\nX1|Aus bus,Aus cus,2\nX1|Aus bus,Aus cus,3\n", "taxonomy")
    assert read_reference(table, taxonomy=taxonomy).lineages == [("Aus", "Aus cus")]


def test_two_stray_quotation_marks_do_not_swallow_the_rows_between(saved):
    with pytest.raises(BarcodeError, match="line 2: a quoted field is broken"):
        list(read_records(saved('id\tnote\tsequence\na\t"open\tACGT\nb\t\tACGA\nc\tnet 5"\tACGC\n')))


@pytest.mark.parametrize("top", ["Animalia", "D_0__Animalia", "Plantae"])
def test_a_lineage_that_stops_at_its_first_name_is_no_species(saved, top):
    table = saved(f"X1\tAnimalia;Chordata;Aves;Aiformes;Aidae;Aus\nX2\t{top}\n", "table.tax")
    reference = read_reference(saved(">X1\nACGT\n>X2\nACGA\n"), taxonomy=table)
    assert (reference.ranks[-1], reference.lineages[1][0]) == ("genus", top.removeprefix("D_0__"))


def test_a_subspecies_may_repeat_its_species_epithet(saved):
    reference = read_reference(saved("id,genus,species,subspecies,sequence\nX1,Aus,bus,bus cus,ACGT\n"))
    assert reference.lineages == [("Aus", "Aus bus cus")]


def test_a_lineage_that_stops_at_the_root_names_nothing(saved):
    table = saved("X1\tRoot;Aidae;Aus;Aus bus;\nX2\tRoot;\n", "table.tax")
    reference = read_reference(saved(">X1\nACGT\n>X2\nACGA\n"), taxonomy=table)
    assert (reference.lineages, reference.set_aside) == ([("Aidae", "Aus", "Aus bus")], {"no usable name": 1})
