CREATE TABLE harness_schema (version integer PRIMARY KEY);

CREATE TABLE harness_runs (
  uid        text PRIMARY KEY,
  tenant     text NOT NULL,
  id         text NOT NULL,
  flow       text NOT NULL,
  status     text NOT NULL,
  owner      text,
  epoch      bigint NOT NULL,
  due_at     bigint,
  finished   boolean NOT NULL DEFAULT FALSE,
  rest_seq   bigint NOT NULL DEFAULT 0,
  mail       integer NOT NULL DEFAULT 0,
  mail_read  integer NOT NULL DEFAULT 0,
  created_at bigint NOT NULL,
  updated_at bigint NOT NULL,
  conversation text,
  UNIQUE (id, tenant)
) WITHOUT ROWID;
CREATE UNIQUE INDEX harness_runs_open_turn ON harness_runs (tenant, conversation) WHERE conversation IS NOT NULL AND NOT finished;
CREATE INDEX harness_runs_due ON harness_runs (due_at) WHERE owner IS NULL AND due_at IS NOT NULL;
CREATE INDEX harness_runs_owner ON harness_runs (owner) WHERE owner IS NOT NULL;
CREATE INDEX harness_runs_status ON harness_runs (status, uid);
CREATE INDEX harness_runs_flow ON harness_runs (flow, uid);
CREATE INDEX harness_runs_tenant ON harness_runs (tenant, uid);

CREATE TABLE harness_entries (
  seq       bigint NOT NULL,
  time      bigint NOT NULL,
  run       text NOT NULL,
  type      text NOT NULL,
  path      text NOT NULL,
  label     text NOT NULL,
  arguments blob,
  value     blob,
  detail    blob,
  PRIMARY KEY (run, seq)
);

CREATE TABLE harness_inbox (
  run     text NOT NULL,
  number  integer NOT NULL,
  payload blob NOT NULL,
  PRIMARY KEY (run, number)
);

CREATE TABLE harness_requests (
  id         text PRIMARY KEY,
  run        text NOT NULL,
  seq        bigint NOT NULL,
  target     bigint NOT NULL,
  expires_at bigint NOT NULL,
  box        text,
  since      bigint NOT NULL
);
CREATE INDEX harness_requests_box ON harness_requests (box, since) WHERE box IS NOT NULL;
CREATE INDEX harness_requests_run ON harness_requests (run, seq);

CREATE TABLE harness_letters (
  number       integer PRIMARY KEY,
  id           text NOT NULL UNIQUE,
  box          text NOT NULL,
  role         text NOT NULL,
  sender       text NOT NULL,
  awaits_reply boolean NOT NULL,
  payload      blob,
  taker        text
);
CREATE INDEX harness_letters_waiting ON harness_letters (box, number) WHERE taker IS NULL;
CREATE INDEX harness_letters_sender ON harness_letters (sender);

CREATE TABLE harness_figures (
  day        bigint NOT NULL,
  time       bigint NOT NULL,
  run        text NOT NULL,
  seq        bigint NOT NULL,
  kind       text NOT NULL,
  name       text NOT NULL,
  tenant     text NOT NULL,
  flow       text NOT NULL,
  count      bigint NOT NULL,
  failures   bigint NOT NULL,
  millis     bigint NOT NULL,
  max_millis bigint NOT NULL,
  tokens     bigint NOT NULL,
  nano_cost  bigint NOT NULL,
  unpriced   bigint NOT NULL,
  score      double precision NOT NULL,
  PRIMARY KEY (day, kind, name, run, seq)
) WITHOUT ROWID;
CREATE INDEX harness_figures_run ON harness_figures (run);

CREATE TABLE harness_turns (
  tenant       text NOT NULL,
  conversation text NOT NULL,
  number       integer NOT NULL,
  payload      blob NOT NULL,
  PRIMARY KEY (tenant, conversation, number)
);

CREATE TABLE harness_snapshots (
  run       text NOT NULL,
  path_hash text NOT NULL,
  path      text NOT NULL,
  data      blob NOT NULL,
  PRIMARY KEY (run, path_hash)
);

INSERT INTO harness_schema (version) VALUES (1);
