CREATE EXTENSION IF NOT EXISTS vector;
-- The extension may already be in another schema.
SELECT set_config('search_path', current_setting('search_path') || ', ' || extnamespace::regnamespace, true)
FROM pg_extension WHERE extname = 'vector';

CREATE TABLE harness_memory_schema (version integer PRIMARY KEY);

CREATE TABLE harness_memory_models (id integer PRIMARY KEY, models text NOT NULL);

-- Vectors of up to about 1,500 dimensions stay in the row, where a scan reads them fastest.
CREATE TABLE harness_memory (
  expires   bigint NOT NULL,
  id        text COLLATE "C" PRIMARY KEY,
  tenant    text COLLATE "C" NOT NULL,
  owner     text COLLATE "C" NOT NULL,
  topic     text COLLATE "C" NOT NULL,
  model     text COLLATE "C" NOT NULL,
  terms     text[] COLLATE "C" NOT NULL,
  entry     bytea NOT NULL,
  embedding vector
) WITH (toast_tuple_target = 8160);
CREATE INDEX harness_memory_scope ON harness_memory (tenant, owner, id);
CREATE INDEX harness_memory_topic ON harness_memory (topic);
CREATE INDEX harness_memory_expiry ON harness_memory (expires);

INSERT INTO harness_memory_schema VALUES (1);
