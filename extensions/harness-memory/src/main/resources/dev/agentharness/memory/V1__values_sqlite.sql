CREATE TABLE harness_values_schema (version integer PRIMARY KEY);

-- A value that the tenant shares has shared = 1 and an empty owner.
CREATE TABLE harness_values (
  tenant     text NOT NULL,
  shared     integer NOT NULL,
  owner      text NOT NULL,
  name       text NOT NULL,
  value      blob NOT NULL,
  updated_at bigint NOT NULL,
  PRIMARY KEY (tenant, shared, owner, name)
);

INSERT INTO harness_values_schema VALUES (1);
