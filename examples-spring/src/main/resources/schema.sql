CREATE TABLE IF NOT EXISTS refunds (order_id text NOT NULL, cents integer NOT NULL, customer text NOT NULL);
