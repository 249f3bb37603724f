-- The 15 semantic groups, as defined by the US National Library of Medicine, with the numbers of their TUIs.
-- Reads nothing. Writes type_groups.
CREATE TEMP TABLE type_groups AS
SELECT semantic_group, printf('T%03d', unnest(numbers)) AS semantic_type
FROM (VALUES
    ('ACTI', [51, 52, 53, 54, 55, 56, 57, 64, 66]),
    ('ANAT', [17, 18, 21, 22, 23, 24, 25, 26, 29, 30, 31]),
    ('CHEM', [103, 104, 109, 114, 116, 120, 121, 122, 123, 125, 126, 127, 129, 130, 131, 192, 195, 196, 197, 200]),
    ('CONC', [77, 78, 79, 80, 81, 82, 89, 102, 169, 170, 171, 185]),
    ('DEVI', [74, 75, 203]),
    ('DISO', [19, 20, 33, 37, 46, 47, 48, 49, 50, 184, 190, 191]),
    ('GENE', [28, 85, 86, 87, 88]),
    ('GEOG', [83]),
    ('LIVB', [1, 2, 4, 5, 7, 8, 10, 11, 12, 13, 14, 15, 16, 96, 97, 98, 99, 100, 101, 194, 204]),
    ('OBJC', [71, 72, 73, 167, 168]),
    ('OCCU', [90, 91]),
    ('ORGA', [92, 93, 94, 95]),
    ('PHEN', [34, 38, 67, 68, 69, 70]),
    ('PHYS', [32, 39, 40, 41, 42, 43, 44, 45, 201]),
    ('PROC', [58, 59, 60, 61, 62, 63, 65])
) AS listed (semantic_group, numbers);
