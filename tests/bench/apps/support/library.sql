CREATE TABLE author (id INTEGER PRIMARY KEY, name VARCHAR(255) NOT NULL, country VARCHAR(255) NOT NULL);
CREATE TABLE book (
  id INTEGER PRIMARY KEY,
  title VARCHAR(255) NOT NULL,
  author INTEGER REFERENCES author (id),
  year INTEGER NOT NULL
);

INSERT INTO author (name, country) VALUES
  ('Ursula Le Guin', 'United States'), ('Italo Calvino', 'Italy'), ('Toni Morrison', 'United States'),
  ('Stanislaw Lem', 'Poland');
INSERT INTO book (title, author, year) VALUES
  ('The Dispossessed', 1, 1974), ('Invisible Cities', 2, 1972), ('Beloved', 3, 1987), ('Solaris', 4, 1961),
  ('A Wizard of Earthsea', 1, 1968), ('Cosmicomics', 2, 1965), ('Jazz', 3, 1992), ('The Cyberiad', 4, 1965);
