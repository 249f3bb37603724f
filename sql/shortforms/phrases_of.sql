-- Fetch the names that have any of $skeletons.
-- Reads phrases. Writes nothing.
SELECT skeleton, phrase
FROM phrases SEMI JOIN (SELECT unnest($skeletons) AS skeleton) USING (skeleton)
ORDER BY ALL;
