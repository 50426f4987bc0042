-- up
CREATE TABLE books (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    title text NOT NULL,
    price_cents integer NOT NULL
);

-- down
DROP TABLE books;
