-- Pair each of $names discoverers, from $first on, with the later ones of its concept.
-- Reads discoverers. Writes nothing.
SELECT a.key AS one, b.key AS other
FROM discoverers AS a JOIN discoverers AS b ON a.concept_id = b.concept_id AND a.place < b.place
WHERE a.place >= $first AND a.place < $first + $names AND b.place BETWEEN $first AND $first + $names + $cap;
