"""Which MeSH branches the starter keeps, and the approximate semantic types of its entries."""

# Type id: its number in the UMLS Semantic Network, and its name.
SEMANTIC_TYPES = {
    "T004": ("A1.1.3.2", "Fungus"),
    "T005": ("A1.1.4", "Virus"),
    "T007": ("A1.1.2", "Bacterium"),
    "T018": ("A1.2.1", "Embryonic Structure"),
    "T019": ("A1.2.2.1", "Congenital Abnormality"),
    "T023": ("A1.2.3.1", "Body Part, Organ, or Organ Component"),
    "T024": ("A1.2.3.2", "Tissue"),
    "T025": ("A1.2.3.3", "Cell"),
    "T029": ("A2.1.5.2", "Body Location or Region"),
    "T031": ("A1.4.2", "Body Substance"),
    "T033": ("A2.2", "Finding"),
    "T037": ("B2.3", "Injury or Poisoning"),
    "T039": ("B2.2.1.1", "Physiologic Function"),
    "T046": ("B2.2.1.2", "Pathologic Function"),
    "T047": ("B2.2.1.2.1", "Disease or Syndrome"),
    "T048": ("B2.2.1.2.1.1", "Mental or Behavioral Dysfunction"),
    "T055": ("B1.1.2", "Individual Behavior"),
    "T059": ("B1.3.1.1", "Laboratory Procedure"),
    "T060": ("B1.3.1.2", "Diagnostic Procedure"),
    "T061": ("B1.3.1.3", "Therapeutic or Preventive Procedure"),
    "T074": ("A1.3.1", "Medical Device"),
    "T109": ("A1.4.1.2.1", "Organic Chemical"),
    "T114": ("A1.4.1.2.1.5", "Nucleic Acid, Nucleoside, or Nucleotide"),
    "T116": ("A1.4.1.2.1.7", "Amino Acid, Peptide, or Protein"),
    "T121": ("A1.4.1.1.1", "Pharmacologic Substance"),
    "T122": ("A1.4.1.1.2", "Biomedical or Dental Material"),
    "T123": ("A1.4.1.1.3", "Biologically Active Substance"),
    "T125": ("A1.4.1.1.3.2", "Hormone"),
    "T126": ("A1.4.1.1.3.3", "Enzyme"),
    "T129": ("A1.4.1.1.3.5", "Immunologic Factor"),
    "T184": ("A2.2.2", "Sign or Symptom"),
    "T190": ("A1.2.2", "Anatomical Abnormality"),
    "T191": ("B2.2.1.2.1.2", "Neoplastic Process"),
    "T197": ("A1.4.1.2.2", "Inorganic Chemical"),
    "T204": ("A1.1.3", "Eukaryote"),
}

# (Tree number prefixes, types). A descriptor sits in several trees; the first rule that fits any
# of them decides. No types, or no rule, leaves the descriptor out.
MESH_RULES = (
    ("C22.969", "T047"),  # zoonoses
    ("C22", ""),  # animal diseases
    ("C04", "T191"),
    ("C23.888.144.699.500", "T047"),  # obesity, which MeSH also files under signs
    ("C23.888", "T184"),
    ("C26 C25.723", "T037"),
    ("C10.228", "T047"),  # brain diseases, many of which are also under mental disorders
    ("F03 C25.775", "T048"),
    ("C16.131", "T019"),
    ("C0 C1 C20 C21 C24 C25", "T047"),
    ("C23.300", "T190"),
    ("C23", "T046"),
    ("A11.284", ""),  # parts of cells
    ("A11", "T025"),
    ("A12", "T031"),
    ("A16", "T018"),
    ("A01", "T029"),
    ("A10", "T024"),
    ("A0 A14 A15 A17", "T023"),
    ("D20.215.894", "T121 T129"),  # vaccines
    ("D12.776.124.486.485.114.224", "T116 T121 T129"),  # monoclonal antibodies
    ("D06", "T121 T125"),
    ("D02 D03 D04 D09 D10", "T109 T121"),
    ("D01", "T197"),
    ("D08.811", "T116 T126"),
    ("D12.776.930 D12.776.260 D12.776.660 D12.776.476 D12.644.360", ""),  # inside the cell
    ("D12.776.543.750 D12.776.157.530 D12.776.543.585 D12.776.826", ""),  # receptors, channels
    ("D12.776.097 D12.776.765 D12.776.964", ""),  # bacterial, plant and viral proteins
    ("D12", "T116"),
    ("D13", "T114"),
    ("D25", "T122"),
    ("D20 D26 D27.505", "T121"),
    ("D08 D23", "T123"),
    ("E07", "T074"),
    ("E01.370.225", "T059"),
    ("E01", "T060"),
    ("E02 E03 E04 E06 F04.754", "T061"),
    ("F04.711", "T060"),  # psychological tests
    ("E05.196.401 E05.393.620 E05.478.566 E05.478.594", "T059"),  # assays that clinics order
    ("F01.145.126 F01.470", "T033"),  # behavioral symptoms, emotions
    ("F01.145.805 F01.145.317", "T055"),  # smoking, drinking
    ("G08.686 G09 G10", "T039"),  # pregnancy, circulation, breathing, digestion
    ("B03", "T007"),
    ("B04", "T005"),
    ("B01.300.381 B01.300.930", "T004"),
    ("B01.043 B01.046 B01.237 B01.268 B01.630 B01.050.500.500", "T204"),  # protozoa, worms
)

MONDO_RULES = (
    ("0005070", "T191"),  # neoplasm
    ("0021178", "T037"),  # injury
    ("0029000", "T037"),  # poisoning
    ("0003847", "T047"),  # hereditary disease
    ("0002025", "T048"),  # psychiatric disorder
)
HPO_NEOPLASM = "HP:0002664"


def of_mesh(tree_numbers: list[str]) -> tuple[str, ...]:
    """A descriptor's types; none if it is not in a clinical branch."""
    for branches, types in MESH_RULES:
        prefixes = tuple(branches.split())
        if any(number.startswith(prefixes) for number in tree_numbers):
            return tuple(types.split())
    return ()


def of_mondo(lineage: set[str]) -> tuple[str, ...]:
    """A disease's type, from its ancestors."""
    return (next((tui for ancestor, tui in MONDO_RULES if ancestor in lineage), "T047"),)


def of_hpo(lineage: set[str]) -> tuple[str, ...]:
    """A phenotype's type, from its ancestors."""
    return ("T191" if HPO_NEOPLASM in lineage else "T033",)
