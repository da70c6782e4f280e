-- From version 3 to 4: the holds of observe mode share one small limit. Their calls have run, and none can be spent.

CREATE TEMP TABLE observed AS SELECT position FROM holds
WHERE status = 'pending' AND iif(json_valid(envelope), envelope ->> '$.context.mode', NULL) = 'observe';
-- Those over the limit expire now, so that they bury no real hold, and are pruned like any other.
UPDATE holds SET lapsed = 1 WHERE position IN (SELECT position FROM observed ORDER BY position DESC LIMIT -1 OFFSET 100);
UPDATE holds SET owner = 'observed' WHERE position IN (SELECT position FROM observed);
DROP TABLE observed;

PRAGMA user_version = 4;
