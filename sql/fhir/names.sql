-- List the names that $source gives $code, or else those of the concept $id that are not another code's in that source.
-- Reads names. Writes nothing.
SELECT DISTINCT name FROM names
WHERE concept_id = $id AND (source <> $source OR coalesce(code, $code) = $code)
QUALIFY rank() OVER (ORDER BY source <> $source) = 1
ORDER BY name;
