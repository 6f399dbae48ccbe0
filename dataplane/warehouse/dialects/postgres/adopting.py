"""A first load builds its table aside, where it can hash in parallel and sort each index once, and then swaps it in."""

ADOPT = "config.fxadopt"
FEWEST_ROWS = 20_000  # Below this, inserting is quicker than the swap.

_COLUMNS = """ARRAY(SELECT concat_ws(' ', attname, atttypid, atttypmod, attcollation, attacl, attstorage, attoptions)
      FROM pg_attribute WHERE attrelid = {} AND attnum > 0 AND NOT attisdropped ORDER BY attname)"""

# Answers false, and changes nothing, if the empty table is in use or has anything that the built one would not get.
CREATE_ADOPT = f"""CREATE OR REPLACE FUNCTION {ADOPT}(empty regclass, built regclass) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog SET lock_timeout = '1s' AS $body$
DECLARE
  old pg_class;
  statement text;
BEGIN
  EXECUTE format('LOCK TABLE %s IN SHARE MODE', empty);
  SELECT * INTO old FROM pg_class WHERE oid = empty;
  IF pg_relation_size(empty) > 0 OR old.relrowsecurity OR old.reloptions IS NOT NULL OR old.reltablespace <> 0
    OR old.relreplident <> 'd' OR pg_get_userbyid(old.relowner) <> current_user
    OR {_COLUMNS.format("empty")} <> {_COLUMNS.format("built")}
    OR EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = empty
      AND classid NOT IN ('pg_class'::regclass, 'pg_type'::regclass, 'pg_constraint'::regclass))
    OR EXISTS (SELECT FROM pg_constraint WHERE conrelid = empty AND contype NOT IN ('p', 'n'))
    OR EXISTS (SELECT FROM pg_inherits WHERE inhrelid = empty)
    -- Default privileges must not give back what was revoked.
    OR EXISTS (SELECT FROM pg_class WHERE oid = built AND relacl IS NOT NULL)
    -- A subscriber would never get rows that were written under another name.
    OR EXISTS (SELECT FROM pg_publication_tables
      WHERE tablename = old.relname AND quote_ident(schemaname) = old.relnamespace::regnamespace::text)
    OR EXISTS (SELECT FROM pg_description WHERE classoid = 'pg_class'::regclass AND objoid = empty)
  THEN
    RETURN false;
  END IF;
  FOR statement IN
    SELECT format('ALTER TABLE %s %s', built, string_agg(change, ', ')) FROM (
      SELECT format('ALTER %I SET NOT NULL', attname) FROM pg_attribute
      WHERE attrelid = empty AND attnum > 0 AND attnotnull
      UNION ALL
      SELECT format('ADD CONSTRAINT %I %s', conname, pg_get_constraintdef(oid)) FROM pg_constraint
      WHERE conrelid = empty AND contype = 'p'
    ) changes (change)
    UNION ALL
    SELECT replace(pg_get_indexdef(indexrelid), format(' ON %s USING ', empty), format(' ON %s USING ', built))
    FROM pg_index WHERE indrelid = empty AND NOT indisprimary
  LOOP
    EXECUTE statement;
  END LOOP;
  EXECUTE format('LOCK TABLE %s', empty);
  FOR statement IN
    SELECT format('GRANT %s ON %s TO %s %s', privilege_type, built,
      CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
      CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
    FROM pg_class, aclexplode(relacl) WHERE oid = empty
  LOOP
    EXECUTE statement;
  END LOOP;
  EXECUTE format('DROP TABLE %s', empty);
  EXECUTE format('ALTER TABLE %s SET SCHEMA %s', built, old.relnamespace::regnamespace);
  EXECUTE format('ALTER TABLE %s RENAME TO %I', built, old.relname);
  RETURN true;
EXCEPTION WHEN lock_not_available OR dependent_objects_still_exist THEN
  RETURN false;
END
$body$"""
