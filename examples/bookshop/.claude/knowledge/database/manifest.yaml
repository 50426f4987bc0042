id: database
description: Changing and querying the shop's PostgreSQL database
files:
  - path: schema.md
    description: Tables, columns and indexes
  - path: queries.md
    description: Reading and writing under load
semantic_index:
  - keywords: [add column, drop column, rename column, alter table]
    file: schema.md
    sections: [Changing columns]
  - keywords: [index, slow query, query plan]
    file: schema.md
    sections: [Indexes]
  - keywords: [transaction, deadlock, row lock]
    file: queries.md
    sections: [Transactions]
  - keywords: [replica, stale read]
    file: queries.md
    sections: [Replicas]
