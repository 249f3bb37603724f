"""Orders, tests and diagnoses against miniature RxNorm, LOINC and ICD-10-CM: alone, in UMLS and in OMOP."""

import csv
import re

import pytest
from support import write_rrf

import cterm

# id: term type, name, and links towards the ingredient
DRUGS = {
    "1": ("IN", "metoprolol", ""),
    "2": ("SCDC", "metoprolol succinate 25 MG", "has_ingredient 1"),
    "3": ("SCDC", "metoprolol tartrate 25 MG", "has_ingredient 1"),
    "4": ("SCD", "24 HR metoprolol succinate 25 MG Extended Release Oral Tablet", "consists_of 2"),
    "5": ("SCD", "metoprolol tartrate 25 MG Oral Tablet", "consists_of 3"),
    "6": ("SCDF", "metoprolol Oral Tablet", "has_ingredient 1"),
    "10": ("IN", "loratadine", ""),
    "11": ("IN", "pseudoephedrine", ""),
    "12": ("BN", "Sniffex", "tradename_of 10"),
    "13": ("BN", "Sniffex-D", "tradename_of 10 11"),
    "14": ("SCDC", "loratadine 1 MG/ML", "has_ingredient 10"),
    "15": ("SCD", "loratadine 1 MG/ML Oral Solution", "consists_of 14"),
    "16": ("BN", "Bottlex", "tradename_of 11"),
    "20": ("IN", "hydroxyzine", ""),
    "21": ("IN", "sodium fluoride", ""),
}
CLASSES = {
    "IN": "Ingredient",
    "SCDC": "Clinical Drug Comp",
    "SCD": "Clinical Drug",
    "SCDF": "Clinical Drug Form",
}
LINKS = [(id, link.split()[0], to) for id, (_, _, link) in DRUGS.items() for to in link.split()[1:]]
# code: component, property, system, name, unit, rank
LABS = {
    "100-8": ("Glucose", "MCnc", "Ser/Plas", "Glucose [Mass/volume] in Serum or Plasma", "mg/dL", 1),
    "101-6": ("Glucose", "SCnc", "Ser/Plas", "Glucose [Moles/volume] in Serum or Plasma", "mmol/L", 0),
    "102-4": ("Glucose", "MCnc", "Urine", "Glucose [Mass/volume] in Urine", "mg/dL", 9),
    "103-2": ("Monocytes", "NCnc", "Bld", "Monocytes [#/volume] in Blood", "10*3/uL", 4),
    "104-0": ("Monocytes/Leukocytes", "NFr", "Bld", "Monocytes/Leukocytes in Blood", "%", 5),
}
CODES = {
    "M25": "Other joint disorder, not elsewhere classified",
    "M25.5": "Pain in joint",
    "M25.53": "Pain in wrist",
    "M25.531": "Pain in right wrist",
    "M25.532": "Pain in left wrist",
    "M25.539": "Pain in unspecified wrist",
    "J45": "Asthma",
    "J45.2": "Mild intermittent asthma",
    "J45.20": "Mild intermittent asthma, uncomplicated",
    "J45.21": "Mild intermittent asthma with (acute) exacerbation",
    "J45.90": "Unspecified asthma",
    "J45.909": "Unspecified asthma, uncomplicated",
}


def is_billable(code):
    return not any(other.startswith(code) for other in CODES.keys() - {code})


def write_table(path, header, rows, **options):
    with path.open("w", newline="") as file:
        csv.writer(file, **options).writerows([header.split(), *rows])
    return path


def side_by_side(folder):
    names = [
        f"{id}|ENG||||||A{id}||||RXNORM|{kind}|{id}|{name}||N||\n" for id, (kind, name, _) in DRUGS.items()
    ]
    (folder / "RXNCONSO.RRF").write_text("".join(names))
    links = [f"{to}||CUI|RO|{id}||CUI|{link}|||RXNORM||||||\n" for id, link, to in LINKS]
    (folder / "RXNREL.RRF").write_text("".join(links))
    header = "LOINC_NUM COMPONENT PROPERTY SYSTEM LONG_COMMON_NAME EXAMPLE_UNITS COMMON_TEST_RANK"
    header += " TIME_ASPCT STATUS"
    write_table(folder / "Loinc.csv", header, [(code, *row, "Pt", "ACTIVE") for code, row in LABS.items()])
    order = [
        f"{place:05} {code.replace('.', ''):7} {is_billable(code):d} {title[:60]:60} {title}\n"
        for place, (code, title) in enumerate(sorted(CODES.items()), 1)
    ]
    (folder / "icd10cm-order-2026.txt").write_text("".join(order))
    return [folder / name for name in ("RXNCONSO.RRF", "RXNREL.RRF", "Loinc.csv", "icd10cm-order-2026.txt")]


def umls(folder):
    atoms = [(f"C{id}", "RXNORM", kind, id, name) for id, (kind, name, _) in DRUGS.items()]
    atoms += [(f"C{code}", "LNC", "LC", code, row[3]) for code, row in LABS.items()]
    atoms += [
        (f"C{code}", "ICD10CM", "PT" if is_billable(code) else "HT", code, CODES[code]) for code in CODES
    ]
    links = [(f"C{id}", link, f"C{to}") for id, link, to in LINKS]
    return [write_rrf(folder, [(atom[0], "T047", [atom[4]]) for atom in atoms], links, atoms)]


def omop(folder):
    rows = [
        (id, name, "Drug", "RxNorm", CLASSES[kind], "S", id, "")
        for id, (kind, name, _) in DRUGS.items()
        if kind in CLASSES
    ]
    rows += [
        (code.replace("-", ""), row[3], "Measurement", "LOINC", "Lab Test", "S", code, "")
        for code, row in LABS.items()
    ]
    words = {"has_ingredient": "RxNorm has ing", "consists_of": "Consists of"}
    links = [(id, to, words[link], "") for id, link, to in LINKS if link in words]
    for place, (code, title) in enumerate(CODES.items()):
        kind = f"{len(code.replace('.', ''))}-char {'billing' if is_billable(code) else 'nonbill'} code"
        rows += [(5000 + place, title, "Condition", "ICD10CM", kind, "", code, "")]
        rows += [(6000 + place, title, "Condition", "SNOMED", "Disorder", "S", 6000 + place, "")]
        links += [(5000 + place, 6000 + place, "Maps to", "")]
    header = "concept_id concept_name domain_id vocabulary_id concept_class_id standard_concept concept_code"
    write_table(folder / "CONCEPT.csv", f"{header} invalid_reason", rows, delimiter="\t")
    header = "concept_id_1 concept_id_2 relationship_id invalid_reason"
    write_table(folder / "CONCEPT_RELATIONSHIP.csv", header, links, delimiter="\t")
    return [folder]


@pytest.fixture(scope="module", params=[side_by_side, umls, omop])
def ask(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    db = cterm.build(request.param(folder), db=tmp_path_factory.mktemp("db") / "parts.duckdb").path

    def ask(source, terms, details=None):
        source = "LNC" if (source, request.param) == ("LOINC", umls) else source
        with cterm.Normalizer(db, to=source) as normalizer:
            rows = normalizer.normalize_batch(terms, details=details).rename(
                lambda name: "code" if name.upper() == f"CODE_{source}" else name
            )
        return dict(zip(terms if details is None else details, rows.to_dicts(), strict=True))

    ask.has_brands = request.param is not omop
    return ask


def test_an_order_gets_the_most_specific_concept_and_never_another(ask):
    wanted = {
        "METOPROLOL SUCC ER 25MG PO TAB daily": "4",
        "metoprolol tartrate 0.025 g tablet BID": "5",
        "metoprolol 75 mg tab": "6",
        "metoprolol": "1",
        "loratadine 5 mg/5 mL oral soln": "15",
        "loratadine 5 mg/5 mL oral soln bottl": "15",
        "FLUORIDE (SODIUM) 1 mg": "21",
        "hydrALAZINE 25 mg tab": None,
        "allergy to metoprolol": None,
    }
    found = ask("RXNORM", list(wanted))
    assert {term: row["code"] for term, row in found.items()} == wanted
    first = found["METOPROLOL SUCC ER 25MG PO TAB daily"]
    assert first["relation"] == "same"
    assert {"ingredients": "metoprolol", "frequency": "daily"}.items() <= first["attributes"].items()
    assert found["metoprolol 75 mg tab"]["relation"] == "broader"


def test_a_combination_keeps_all_its_ingredients(ask):
    terms = ["loratadine-pseudoephedrine 5-120 mg", *["Sniffex-D 5-120 tab"] * ask.has_brands]
    for row in ask("RXNORM", terms).values():
        assert row["attributes"]["ingredients"] == "loratadine|pseudoephedrine"


def test_the_specimen_and_the_unit_choose_the_test(ask):
    wanted = {
        ("Glucose", "Blood | mg/dL"): "100-8",
        ("Glucose", "Serum | mmol/L"): "101-6",
        ("Glucose", "Urine | mg/dL"): "102-4",
        ("Glucose", "Pleural fluid | mg/dL"): None,
        ("Monos", "Blood | K/uL"): "103-2",
        ("Monocytes", "Blood | %"): "104-0",
    }
    found = ask("LOINC", *map(list, zip(*wanted, strict=True)))
    assert [row["code"] for row in found.values()] == list(wanted.values())


def test_a_diagnosis_gets_one_billable_code(ask):
    wanted = {
        "R wrist pain": "M25.531",
        "pain, left wrist": "M25.532",
        "wrist pain": "M25.539",
        "asthma": "J45.909",
        "mild intermittent asthma w/ exacerbation": "J45.21",
        "j4520": "J45.20",
        "asthma; L wrist pain": "J45.909|M25.532",
        "r/o asthma": None,
    }
    found = ask("ICD10CM", list(wanted))
    assert {term: row["code"] for term, row in found.items()} == wanted
    assert found["wrist pain"]["attributes"]["missing"] == "side"


def test_coding_keeps_what_the_engine_has_understood():
    terms = ["afib", "breast and ovarian cancer"]
    with cterm.Normalizer(to="ICD10CM") as normalizer:
        rows = normalizer.normalize_batch(terms)
    assert [re.findall(r"[A-Z]\d\d", code) for code in rows["code_ICD10CM"]] == [["I48"], ["C50", "C56"]]
