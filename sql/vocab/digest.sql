-- Sum a hash of every loaded row, so that the same contents give the same digest in any order.
-- Reads the vocabulary's tables. Writes nothing.
SELECT sum(md5_number_lower(text))::VARCHAR FROM (
    SELECT concat_ws('|', concept_id, name, source, is_exact, is_abbreviation) AS text FROM names
    UNION ALL SELECT concat_ws('|', concept_id, name, semantic_types::VARCHAR) FROM concepts
    UNION ALL SELECT concat_ws('|', concept_id, source, code) FROM codes
    UNION ALL SELECT concat_ws('|', retired_id, concept_id) FROM retired_ids
    UNION ALL SELECT concat_ws('|', concept_id, lay_term) FROM lay_terms
    UNION ALL SELECT concat_ws('|', concept_id, parent_id) FROM parents
    UNION ALL SELECT concat_ws('|', concept_id, relation, other_id) FROM relations
    UNION ALL SELECT concat_ws('|', code, property, value) FROM properties
    UNION ALL SELECT [part, place::VARCHAR, level::VARCHAR, title, modifiers, code, manifestation, see, see_also, cells::VARCHAR]::VARCHAR FROM index_terms
    UNION ALL SELECT concat_ws('|', code, kind, place, note) FROM code_notes
);
