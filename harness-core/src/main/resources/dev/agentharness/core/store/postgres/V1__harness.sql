CREATE TABLE harness_schema (version integer PRIMARY KEY);

CREATE TABLE harness_runs (
  uid        text COLLATE "C" PRIMARY KEY,
  tenant     text COLLATE "C" NOT NULL,
  id         text COLLATE "C" NOT NULL,
  flow       text COLLATE "C" NOT NULL,
  status     text COLLATE "C" NOT NULL,
  owner      text COLLATE "C",
  epoch      bigint NOT NULL,
  due_at     bigint,
  finished   boolean NOT NULL DEFAULT FALSE,
  rest_seq   bigint NOT NULL DEFAULT 0,
  mail       integer NOT NULL DEFAULT 0,
  mail_read  integer NOT NULL DEFAULT 0,
  created_at bigint NOT NULL,
  updated_at bigint NOT NULL,
  conversation text COLLATE "C",
  UNIQUE (id, tenant)
);
CREATE UNIQUE INDEX harness_runs_open_turn ON harness_runs (tenant, conversation) WHERE conversation IS NOT NULL AND NOT finished;
CREATE INDEX harness_runs_due ON harness_runs (due_at) WHERE owner IS NULL AND due_at IS NOT NULL;
CREATE INDEX harness_runs_owner ON harness_runs (owner) WHERE owner IS NOT NULL;
-- The conditions always hold. They keep a look-up by uid alone from reading one of these from end to end.
CREATE INDEX harness_runs_status ON harness_runs (status, uid) WHERE status IS NOT NULL;
CREATE INDEX harness_runs_flow ON harness_runs (flow, uid) WHERE flow IS NOT NULL;
CREATE INDEX harness_runs_tenant ON harness_runs (tenant, uid) WHERE tenant IS NOT NULL;

CREATE TABLE harness_entries (
  seq       bigint NOT NULL,
  time      bigint NOT NULL,
  run       text COLLATE "C" NOT NULL,
  type      text NOT NULL,
  path      text NOT NULL,
  label     text NOT NULL,
  arguments bytea,
  value     bytea,
  detail    bytea,
  PRIMARY KEY (run, seq)
);

CREATE TABLE harness_inbox (
  run     text COLLATE "C" NOT NULL,
  number  integer NOT NULL,
  payload bytea NOT NULL,
  PRIMARY KEY (run, number)
);

CREATE TABLE harness_requests (
  id         text COLLATE "C" PRIMARY KEY,
  run        text COLLATE "C" NOT NULL,
  seq        bigint NOT NULL,
  target     bigint NOT NULL,
  expires_at bigint NOT NULL,
  box        text COLLATE "C",
  since      bigint NOT NULL
);
CREATE INDEX harness_requests_box ON harness_requests (box, since) WHERE box IS NOT NULL;
CREATE INDEX harness_requests_run ON harness_requests (run, seq);

CREATE TABLE harness_letters (
  number       bigint GENERATED ALWAYS AS IDENTITY,
  id           text COLLATE "C" NOT NULL PRIMARY KEY,
  box          text COLLATE "C" NOT NULL,
  role         text NOT NULL,
  sender       text COLLATE "C" NOT NULL,
  awaits_reply boolean NOT NULL,
  payload      bytea,
  taker        text
);
CREATE INDEX harness_letters_waiting ON harness_letters (box, number) WHERE taker IS NULL;
CREATE INDEX harness_letters_sender ON harness_letters (sender);

CREATE TABLE harness_figures (
  day        bigint NOT NULL,
  time       bigint NOT NULL,
  run        text COLLATE "C" NOT NULL,
  seq        bigint NOT NULL,
  kind       text COLLATE "C" NOT NULL,
  name       text COLLATE "C" NOT NULL,
  tenant     text COLLATE "C" NOT NULL,
  flow       text COLLATE "C" NOT NULL,
  count      bigint NOT NULL,
  failures   bigint NOT NULL,
  millis     bigint NOT NULL,
  max_millis bigint NOT NULL,
  tokens     bigint NOT NULL,
  nano_cost  bigint NOT NULL,
  unpriced   bigint NOT NULL,
  score      double precision NOT NULL,
  PRIMARY KEY (day, kind, name, run, seq)
);
CREATE INDEX harness_figures_run ON harness_figures (run);

CREATE TABLE harness_turns (
  tenant       text COLLATE "C" NOT NULL,
  conversation text COLLATE "C" NOT NULL,
  number       integer NOT NULL,
  payload      bytea NOT NULL,
  PRIMARY KEY (tenant, conversation, number)
);

CREATE TABLE harness_snapshots (
  run       text COLLATE "C" NOT NULL,
  path_hash text COLLATE "C" NOT NULL,
  path      text NOT NULL,
  data      bytea NOT NULL,
  PRIMARY KEY (run, path_hash)
);

CREATE TABLE harness_owners (
  id        text PRIMARY KEY,
  lease_end timestamptz NOT NULL
);

-- Statistics from a nearly empty table give plans that scan it, and those are kept until it is next analysed.
ALTER TABLE harness_runs SET (autovacuum_analyze_threshold = 5000, autovacuum_vacuum_threshold = 2500);
ALTER TABLE harness_entries SET (autovacuum_analyze_threshold = 5000);

INSERT INTO harness_schema (version) VALUES (1);
