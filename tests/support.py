"""Small invented vocabularies. A concept is (id, TUI, names), with the preferred name first."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

MINI = [
    ("C01", "T047", ["Myocardial Infarction", "Heart Attack", "MI", "Infarction, Myocardial"]),
    ("C02", "T047", ["Hemolytic Anemia", "Anemia, Hemolytic"]),
    ("C03", "T047", ["Anemia"]),
    ("C04", "T047", ["Asthma", "Bronchial Asthma"]),
    ("C05", "T047", ["Hypertension", "High Blood Pressure", "HTN"]),
    ("C06", "T047", ["Type 2 Diabetes Mellitus", "Type 2 Diabetes"]),
    ("C07", "T047", ["Rheumatoid Arthritis", "RA"]),
    ("C08", "T023", ["Right Atrium", "RA"]),
    ("C09", "T047", ["Pneumonia"]),
    ("C10", "T184", ["Fever", "Pyrexia"]),
    ("C11", "T184", ["Chest Pain"]),
    ("C12", "T184", ["Dyspnea", "Shortness of Breath"]),
    ("C13", "T191", ["Breast Neoplasms", "Breast Cancer"]),
    ("C14", "T191", ["Ovarian Neoplasms", "Ovarian Cancer"]),
    ("C15", "T191", ["Acute Lymphoblastic Leukemia", "ALL"]),
    ("C16", "T121", ["Aspirin", "Acetylsalicylic Acid"]),
    ("C17", "T121", ["Penicillin"]),
    ("C18", "T061", ["Appendectomy"]),
    ("C19", "T047", ["Common Cold", "Cold"]),
    ("C20", "T070", ["Cold Temperature", "Cold"]),
    ("C21", "T047", ["Sjögren's Syndrome"]),
    ("C22", "T047", ["beta-Thalassemia"]),
    ("C23", "T047", ["Hepatitis"]),
    ("C24", "T047", ["Hepatitis A"]),
    ("C25", "T047", ["Transient Ischemic Attack"]),
    ("C26", "T047", ["Pleural Effusion"]),
]
# A concept and its parent.
LINKS = [("C02", "C03"), ("C24", "C23"), ("C01", "C11"), ("C09", "C12"), ("C04", "C12"), ("C26", "C09")]
# A concept, and a source with its term type, code and name.
ICD_NAMES = [
    ("C04", "ICD10CM", "HT", "J45", "Asthma"),
    ("C04", "ICD10CM", "PT", "J45.909", "Unspecified asthma, uncomplicated"),
    ("C05", "ICD10CM", "PT", "I10", "Essential (primary) hypertension"),
]
# As Athena's CONCEPT.csv: one word for a drug and a test, one test in two specimens, and two senses of "RA".
MIXED = """concept_id,concept_name,domain_id,vocabulary_id,concept_class_id,\
standard_concept,concept_code,invalid_reason
1,calcium,Drug,RxNorm,Ingredient,S,1895,
2,Calcium,Measurement,LOINC,Lab Test,S,100-8,
3,Asthma,Condition,SNOMED,Disorder,S,9001,
4,Glucose [Mass/volume] in Urine,Measurement,LOINC,Lab Test,S,102-4,
5,Glucose [Mass/volume] in Serum or Plasma,Measurement,LOINC,Lab Test,S,103-2,
6,Rheumatoid arthritis,Condition,SNOMED,Disorder,S,9002,
7,Right atrium,Spec Anatomic Site,SNOMED,Body Structure,S,9003,
"""


def cases_in(test_file, name):
    """The rows of a table beside a test. In a cell, \\n is a line break."""
    header, *lines = Path(test_file).with_name(name).read_text(encoding="utf-8").splitlines()
    return [
        dict(zip(header.split("\t"), line.replace("\\n", "\n").split("\t"), strict=True)) for line in lines
    ]


def said_of(row):
    """What a row asserts, in the words of the cases."""
    flags = {name for name in ("negated", "uncertain") if row[name]}
    return flags | {row["temporality"], row["experiencer"]} - {"current", "patient"} or {"present"}


@contextmanager
def serving(db, **options):
    """`cterm serve` in a process of its own, and its address."""
    command = [sys.executable, "-m", "cterm", "serve", "--port", "0", "--db", str(db)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process, re.search(r"http://\S+(?=/)", process.stdout.readline())[0]
        finally:
            process.terminate()
            process.wait()


def write_rrf(folder, concepts, links=(), other_names=()):
    """Write concepts as MRCONSO and MRSTY, under the source TEST with the codes `code-ID`.

    A link is a concept and its parent, or a subject, a relation and an object.
    """
    folder.mkdir(parents=True, exist_ok=True)
    names, types = [], []
    for concept, tuis, synonyms in concepts:
        for place, name in enumerate(synonyms):
            status, kind = ("S", "SY") if place else ("P", "PT")
            atom = f"A{len(names)}"
            names.append(f"{concept}|ENG|{status}||PF||Y|{atom}||||TEST|{kind}|code-{concept}|{name}|0|N||\n")
        types += [f"{concept}|{tui}||Type {tui}|||\n" for tui in tuis.split()]
    for concept, source, kind, code, name in other_names:
        names.append(f"{concept}|ENG|S||PF||Y|A{len(names)}||||{source}|{kind}|{code}|{name}|0|N||\n")
    if links:
        rows = [
            f"{link[0]}||CUI|PAR|{link[1]}||CUI||R||TEST|TEST|||N||\n"
            if len(link) == 2
            else f"{link[2]}||CUI|RO|{link[0]}||CUI|{link[1]}|R||RXNORM|RXNORM|||N||\n"
            for link in links
        ]
        (folder / "MRREL.RRF").write_text("".join(rows))
    (folder / "MRCONSO.RRF").write_text("".join(names), encoding="utf-8")
    (folder / "MRSTY.RRF").write_text("".join(types), encoding="utf-8")
    return folder
