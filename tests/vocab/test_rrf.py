"""UMLS, RxNorm and MedGen releases, in every form that they come in. All content is invented."""

import gzip
import io
import random
import zipfile

import pytest


def atom(cui, name, sab="MSH", tty="SY", code="D1", lat="ENG", flags="S PF Y", suppress="N"):
    ts, stt, ispref = flags.split(" ")
    return f"{cui}|{lat}|{ts}|L1|{stt}|S1|{ispref}|A1||||{sab}|{tty}|{code}|{name}|0|{suppress}||"


ATOMS = [
    atom("C1", "Cardiac infarct", flags="S PF Y"),
    atom("C1", "Myocardial Infarction", tty="MH", flags="P PF Y"),
    atom("C1", "Myocardial Infarction", tty="PM", flags="P PF N"),
    atom("C1", "MI", sab="SNOMEDCT_US", tty="AB", code="22"),
    atom("C1", "heart attack", sab="CHV", tty="PT", code="0001"),
    atom("C1", "Myocardial Infarction", sab="ICD10CM", tty="XR", code="I21"),
    atom("C1", "Infarct (old)", suppress="O"),
    atom("C2", "Bread", code="007", flags="P PF Y"),
    atom("C2", "pain", sab="MSHFRE", lat="FRE", flags="P PF Y"),
    atom("C3", "Pyrexia", flags="P PF Y", suppress="Y"),
    atom("C3", "Febrile", code="NOCODE"),
    atom("C3", "Fever", sab="SNOMEDCT_US", code="38"),
    atom("C3", "High temperature", sab="HPO", tty="LAY", code="HP:1"),
]
TYPES = [
    "C1|T047||Disease or Syndrome|||",
    "C2|T168||Food|||",
    "C3|T184||Sign or Symptom|||",
    "C3|T033||Finding|||",
]
NAMES = "".join(row + "\n" for row in ATOMS).encode()


@pytest.fixture
def release(write):
    write("2099AA/META/MRSTY.RRF", *TYPES)
    return write("2099AA/META/MRCONSO.RRF", NAMES).parent


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_default_load(load, release, write):
    write("2099AA/META/MRRANK.RRF", "0200|SNOMEDCT_US|SY|N|", "0100|MSH|SY|N|")
    write(
        "2099AA/META/MRSAB.RRF",
        "||MSH2098|MSH|MeSH|MSH|2098|||2098AA|||||||||||UTF-8|N|N|||",
        "||MSH2099|MSH|MeSH|MSH|2099|||2099AA|||||||||||UTF-8|Y|Y|||",
    )
    built = load(release.parent)
    # C3 lost its preferred row to the filter, so MRRANK chooses.
    assert built.rows("SELECT concept_id, name, semantic_types, semantic_groups FROM concepts") == [
        ("C1", "Myocardial Infarction", ["T047"], ["DISO"]),
        ("C2", "Bread", ["T168"], ["OBJC"]),
        ("C3", "Fever", ["T033", "T184"], ["DISO"]),
    ]
    assert built.rows(
        "SELECT name, term_type, is_preferred, is_abbreviation FROM names WHERE concept_id = 'C1'"
    ) == [
        ("Cardiac infarct", "SY", False, False),
        ("heart attack", "PT", False, False),
        ("MI", "AB", False, True),
        ("Myocardial Infarction", "MH", True, False),
    ]
    assert built.column("SELECT code FROM codes") == ["0001", "I21", "D1", "22", "007", "HP:1", "38"]
    assert built.rows("FROM lay_terms") == [("C1", "heart attack", "CHV"), ("C3", "High temperature", "HPO")]
    assert built.rows("FROM sources WHERE source IN ('MSH', 'ICD10CM')") == [
        ("ICD10CM", None, 0, 1),
        ("MSH", "2099", 4, 2),
    ]
    assert built.summary.dropped == {
        "suppressed or obsolete": 2,
        "in another language": 1,
        "repeated or blank": 1,
    }
    assert built.summary.release == "UMLS 2099AA"


def test_filters(load, release):
    loose = load(release, sabs="snomedct_us")
    assert set(loose.concepts) == {"C1", "C3"}
    assert "Cardiac infarct" in loose.names("C1")

    strict = load(release, sabs=["SNOMEDCT_US"], strict_sab=True)
    assert strict.concepts == {"C1": "MI", "C3": "Fever"}
    assert strict.column("SELECT source FROM sources") == ["SNOMEDCT_US"]
    assert strict.column("SELECT lay_term FROM lay_terms") == ["heart attack", "High temperature"]

    assert set(load(release, types="objc,T047").concepts) == {"C1", "C2"}
    assert load(release, languages="FRE,ENG").concepts["C2"] == "pain"
    everything = load(release, languages="all", include_suppressed=True)
    assert everything.concepts == {"C1": "Myocardial Infarction", "C2": "Bread", "C3": "Pyrexia"}
    assert everything.names("C2") == {"Bread", "pain"}


def test_filters_that_keep_nothing_list_what_is_there(refusal, release):
    message = refusal(release, sabs="MSH,SNOMED")
    assert 'no source "SNOMED"' in message
    assert "MSH, MSHFRE, SNOMEDCT_US" in message
    assert "ENG, FRE" in message
    assert 'no language "GER"' in refusal(release, languages="GER")
    assert "T168" in refusal(release, types="T999")
    assert "No name is left" in refusal(release, sabs="SNOMEDCT_US", types="T168")
    assert "--sab" in refusal(release, strict_sab=True)
    assert "options for tables" in refusal(release, id_column="id")
    for threshold in (0.49, 1, float("nan")):
        assert "threshold" in refusal(release, threshold=threshold)


def test_every_packaging_gives_the_same_build(load, release, write, monkeypatch):
    expected = load(release)
    types = (release / "MRSTY.RRF").read_bytes()
    head, tail = gzip.compress(NAMES[:100]), gzip.compress(NAMES[100:])  # the cut is inside a row
    full = {
        "2099AA-full/2099aa-2-meta.nlm": zipped(
            {"2099AA/META/MRCONSO.RRF.ab.gz": tail, "2099AA/META/MRSTY.RRF.gz": gzip.compress(types)}
        ),
        "2099AA-full/2099aa-1-meta.nlm": zipped({"2099AA/META/MRCONSO.RRF.aa.gz": head}),
    }
    shuffled = random.Random(1).sample(ATOMS, len(ATOMS))
    forms = [
        [write("full.zip", zipped(full))],
        [write("names.zip", zipped({"MRCONSO.RRF": NAMES})), release / "MRSTY.RRF"],
        [
            write("p/MRCONSO.RRF.ab", NAMES[100:]),
            write("p/MRCONSO.RRF.aa", NAMES[:100]),
            write("p/MRSTY.RRF", types),
            write("p/MRSAT.RRF", "x"),
        ],
        [
            write("it's [odd]/subset.rrf", "\ufeff" + shuffled[0], *shuffled[1:], "", end="\r\n"),
            release / "MRSTY.RRF",
        ],
    ]
    monkeypatch.setattr("cterm.vocab.staging.BLOCK_BYTES", 400)
    for sources in forms:
        built = load(*sources)
        assert built.summary.build_id == expected.summary.build_id
        assert built.rows("FROM names") == expected.rows("FROM names")


def test_awkward_names_load_as_text(load, write):
    names = ['3" needle', '"quoted', "NA", "None", "null", "Ácido", "a\\b", "x" * 1200, "#1 pencil"]
    built = load(
        write("MRCONSO.RRF", *(atom(f"C{n}", name) for n, name in enumerate(names)), atom("C99", " "))
    )
    assert list(built.concepts.values()) == names


def test_damaged_files_are_refused_with_their_place(refusal, write, monkeypatch):
    monkeypatch.setattr("cterm.vocab.staging.BLOCK_BYTES", 400)
    assert "MRCONSO.RRF, line 13: the row has 14 fields" in refusal(write("a/MRCONSO.RRF", NAMES[:-10]))
    assert "line 8: the row has 19 fields" in refusal(
        write("b/MRCONSO.RRF", NAMES.replace(b"Bread", b"B|read"))
    )
    assert "line 8: the row is not UTF-8" in refusal(
        write("c/MRCONSO.RRF", NAMES.replace(b"Bread", b"Br\xe9ad"))
    )
    assert "cut off" in refusal(write("d/MRCONSO.RRF.gz", gzip.compress(NAMES)[:-12]))
    assert "cut off" in refusal(write("e.zip", zipped({"MRCONSO.RRF": NAMES})[:-30]))
    assert "part .ab is missing" in refusal(
        write("f/MRCONSO.RRF.aa", NAMES), write("f/MRCONSO.RRF.ac", NAMES)
    )
    assert "is empty" in refusal(write("g/MRCONSO.RRF", b""))
    assert "Pass MRCONSO.RRF too" in refusal(write("h/MRSTY.RRF", *TYPES))
    assert "not in a format" in refusal(write("paper.pdf", b"%PDF"))
    assert "holds no MRCONSO.RRF" in refusal(write("i/notes.txt", "x").parent)
    assert "in both" in refusal(write("j/1/MRCONSO.RRF", NAMES), write("j/2/MRCONSO.RRF", NAMES).parents[1])
    assert "no file or folder" in refusal("missing")


def test_mrfiles_reveals_a_cut_between_rows(load, refusal, release, write):
    write("2099AA/META/MRFILES.RRF", "MRCONSO.RRF|Names|CUI|18|13|1|", "MRSTY.RRF|Types|CUI|6|4|1|")
    assert len(load(release).concepts) == 3
    write("2099AA/META/MRCONSO.RRF", *ATOMS[:-1])
    assert "has 12 rows, but MRFILES.RRF says 13" in refusal(release)


def test_retired_ids_follow_merges_only(load, release, write):
    links = [
        ("R1", "SY", "R2"), ("R2", "SY", "C1"), ("R3", "DEL", ""), ("R4", "RB", "C1"), ("R5", "SY", "R6"),
        ("R6", "SY", "R5"), ("R7", "SY", "C404"), ("R8", "SY", "C1"), ("R8", "SY", "C2"), ("C2", "SY", "C1"),
    ]  # fmt: skip
    write("2099AA/META/MRCUI.RRF", *(f"{old}|2098AA|{rel}|||{new}|Y|" for old, rel, new in links))
    assert load(release).retired == {"R1": "C1", "R2": "C1"} | {f"R{n}": None for n in range(3, 9)}


def test_rxnorm(load, write):
    def drug(rxcui, name, sab, tty):
        return f"{rxcui}|ENG||||||1|1|{rxcui}||{sab}|{tty}|{rxcui}|{name}||N|4096|\n"

    names = (
        drug(11, "ASA", "RXNORM", "SY")
        + drug(11, "aspirin", "RXNORM", "IN")
        + drug(11, "Aspirin", "MSH", "MH")
    )
    files = {
        "rrf/RXNCONSO.RRF": names,
        "rrf/RXNSTY.RRF": "11|T121|A1|Pharmacologic Substance||4096|\n",
        "rrf/RXNCUI.RRF": "12|v1|v2|1|11|\n13|v1|v2|1|13|\n",
        "prescribe/rrf/RXNCONSO.RRF": drug(99, "subset only", "RXNORM", "IN"),
    }
    built = load(write("RxNorm_full.zip", zipped(files)))
    assert built.rows("SELECT concept_id, name, semantic_groups FROM concepts") == [
        ("11", "aspirin", ["CHEM"])
    ]
    assert built.retired == {"12": "11", "13": None}


def test_medgen_beside_umls(load, release, write):
    names = (
        "#CUI|TS|STT|ISPREF|AUI|SAUI|SCUI|SDUI|SAB|TTY|CODE|STR|SUPPRESS|\n"
        "CN1|P|PF|Y|AN1||||GTR|PT|GTRT1|Invented syndrome 4|N|\n"
        "C1|P|PF|Y|AN2||||GTR|PT|GTRT2|Infarction of heart|N|\n"
    )
    write("medgen/MGSTY.RRF", "#CUI|TUI|STN|STY|ATUI|", "CN1|T047|B2|Disease or Syndrome|AT1|")
    write("medgen/MERGED.RRF", "#CUI|to CUI|", "CN0|CN1|")
    built = load(write("medgen/MGCONSO.RRF.gz", gzip.compress(names.encode())).parent, release, types="T047")
    assert built.concepts == {"C1": "Myocardial Infarction", "CN1": "Invented syndrome 4"}
    assert "Infarction of heart" in built.names("C1")
    assert built.retired == {"CN0": "CN1"}
