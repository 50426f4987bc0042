id: database
description: Working with the shop's PostgreSQL database
files:
  - path: schema.md
    description: Changing tables and the data in them
  - path: queries.md
    description: Reading and writing safely under load
semantic_index:
  - keywords: [migration, alembic, alter table, add column, drop column, rename column]
    file: schema.md
    sections: [migrations]
  - keywords: [backfill, bulk update, data migration, batch]
    file: schema.md
    sections: [backfills]
  - keywords: [index, slow query, query plan, explain analyze, sequential scan]
    file: schema.md
    sections: [indexes]
  - keywords: [soft delete, deleted_at, undelete, purge]
    file: schema.md
    sections: [soft_deletes]
  - keywords: [transaction, deadlock, row lock, isolation level, select for update]
    file: queries.md
    sections: [transactions_and_locking]
  - keywords: [replica, replication lag, stale read, read-only query]
    file: queries.md
    sections: [read_replicas]
  - keywords: [connection pool, pgbouncer, too many connections, pool size]
    file: queries.md
    sections: [connection_pooling]
