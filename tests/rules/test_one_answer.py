"""A row gets the same mark alone and in any batch, on drawn tables, options and rules."""

import csv
import io
import sqlite3
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner

import qarmine
from qarmine.cli import main
from qarmine.rules.rule import AnyOf, Condition, Rule

N_MINED, N_LATER = 30, 8
# For each kind of labels: those of the mined table, and those that only later rows have.
LABELS = [
    (["1", "2", "5+", "none"], ["1.0", "2.00", "7"]),
    (["1.0", "2.0", "2.5", "n.k."], ["1", "2"]),
    (["01", "1", "B"], ["001", "b"]),
    (["EU", "NA", "US"], ["eu", "N/A"]),
    (["TRUE", "False", "true"], ["True", "FALSE"]),
    (["Total", "c", "d", "'80s'"], ["Sum", "class"]),
    (["да", "нет", "может быть"], ["иногда"]),
    (["a, b", "a;b", "a b", 'a "b"'], ["a|b"]),
    (["x", ""], ["y"]),
]
ITEMS = [
    ["tea", "Tea", "jam", "corn flakes", "tonic, lime", "salt;pepper", "NA"],
    ["tea", "jam", "ham", "x", "y", "n"],
    ["1", "2", "3", "10", "11", "12"],
]


@dataclass(frozen=True)
class Layout:
    """How rows are written to a file."""

    separator: str = ","
    encoding: str = "utf-8"
    title: str = ""
    has_names: bool = True
    units: bool = False
    quoting: int = csv.QUOTE_MINIMAL


@dataclass(frozen=True)
class Drawn:
    """Rows of text to mine, later rows, and the options that the mined ones are read with.

    Each member of `mined` and `later` is the list of lines that get one mark: a row, or a basket.
    """

    names: list[str]
    mined: list[list[list[str]]]
    later: list[list[list[str]]]
    options: dict
    layout: Layout

    def write(self, file, members, layout=None):
        layout, text = layout or self.layout, io.StringIO()
        above = [self.names] * layout.has_names + [["unit"] * len(self.names)] * layout.units
        writer = csv.writer(
            text, delimiter=layout.separator, lineterminator="\n", quoting=layout.quoting
        )
        writer.writerows([*above, *(line for member in members for line in member)])
        file.write_bytes((layout.title + text.getvalue()).encode(layout.encoding))
        return file


def draw_table(random):
    """Draw a table whose single rows look like something else, with its reading options."""
    mark = random.choice(".,")
    date_format = random.choice(["%d/%m/%y", "%m/%d/%y", "%d/%m/%Y", "%m.%d.%Y", "%Y-%m-%d"])

    def number():
        value = random.choice([random.randrange(9), random.randrange(1, 9000), random.random() * 9])
        text = f"{value:,}" if isinstance(value, int) else f"{value:.{random.choice([1, 3])}f}"
        return text if mark == "." else text.translate(str.maketrans(".,", ",."))

    def day(first_year):
        return datetime(random.randrange(first_year, 2024), *random.choices(range(1, 13), k=2))

    def moment():
        at = datetime(2024, 1, 1) + timedelta(days=random.randrange(365))
        at += timedelta(minutes=random.choice([0, random.randrange(1440)]))
        return f"{at} {'-0700' if 3 < at.month < 11 else '-0800'}"

    clear_day = f"{datetime(1955, 9, 25):{date_format}}"
    makers = {  # a first cell that leaves no doubt, then makers of mined and of later cells
        "price": (f"2{mark}5", number, number),
        "born": (clear_day, *[lambda: f"{day(1930):{date_format}}"] * 2),
        "due": (
            f"{datetime(2023, 9, 25):{date_format}}",
            *[lambda: f"{day(1971):{date_format}}"] * 2,
        ),
        "at": ("2024-06-01 09:30:00 -0700", moment, moment),
        "n": ("3", lambda: str(random.randrange(9)), lambda: random.choice(["4", "-999", "7"])),
        "size": ("S", lambda: random.choice("SML"), lambda: random.choice(["S", "L", "XL"])),
    }
    options = {"types": {}}
    for name, (known, new) in zip("uvw", random.sample(LABELS, 3), strict=True):
        pools = known, known + new
        makers[name] = (known[0], *(lambda pool=pool: random.choice(pool) for pool in pools))
        options["types"][name] = "nominal"
    names = ["key", *random.sample(list(makers), len(makers))]
    possible = {
        "missing": ["-999"],
        "order": {"size": ["S", "M", "L"]},
        "first_year": random.choice([1925, 1960]),
        "decimal": mark,
        "drop": ["key"],
    }
    options |= {name: value for name, value in possible.items() if random.random() < 0.4}
    if random.random() < 0.3:
        options["types"]["at"] = "date"

    def row(key, maker):
        cells = (makers[name][maker]() if random.random() < 0.9 else "" for name in names[1:])
        return [[f"k{key}", *cells]]

    first = [["k", *(makers[name][0] for name in names[1:])]]
    mined = [first, *(row(key, 1) for key in range(N_MINED))]
    layout = replace(draw_layout(random), units=random.random() < 0.2)
    above = layout.title.count("\n")
    if random.random() < 0.2:
        layout, options["header_line"] = replace(layout, title="", units=False, has_names=False), 0
        numbered = {name: f"column_{at}" for at, name in enumerate(names, 1)}
        for option in {"types", "order"} & options.keys():
            options[option] = {numbered[name]: own for name, own in options[option].items()}
        options.pop("drop", None)
    elif layout.units:
        options |= {"header_line": above + 1, "data_line": above + 3}
    if layout.encoding == "cp1251":
        options["encoding"] = "cp1251"
    return Drawn(names, mined, [row(key, 2) for key in range(N_LATER)], options, layout)


def draw_layout(random):
    return Layout(
        separator=random.choice(",;\t|"),
        encoding=random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1251"]),
        title=random.choice(["", "", "Sales\n\n", "Sales\nby price\n"]),
        quoting=random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )


def draw_baskets(random):
    """Draw baskets in one of their layouts."""
    items, separator = random.choice(ITEMS), random.choice(",;\t")
    shape = random.choice(["lines", "numbered", "places", "marks", "quantities", "long", "lists"])
    if shape == "lists":
        items = [item for item in items if "," not in item]

    def lines(key, own):
        cell = {"marks": lambda: "1", "quantities": lambda: random.choice("123")}.get(shape)
        if cell:
            return [[str(key), *(cell() if item in own else "0" for item in items)]]
        return {
            "lines": [own],
            "numbered": [[str(key), *own]],
            "places": [[str(key), *own, *[""] * (len(items) - len(own))]],
            "long": [[str(key), item] for item in own],
            "lists": [[str(key), ",".join(own)]],
        }[shape]

    sizes = [
        len(items),
        *(random.choice([1, 1, 2, 3, len(items)]) for _ in range(N_MINED + N_LATER)),
    ]
    baskets = [lines(5001 + at, random.sample(items, size)) for at, size in enumerate(sizes)]
    names = ["order", *items]
    options = {"baskets": True, "separator": separator}
    if shape == "places":
        names = ["customer", *(f"item{place + 1}" for place in range(len(items)))]
    if shape in ("long", "lists"):
        names, options = ["order", "item"], {"basket_column": "order", "item_column": "item"}
    layout = Layout(separator, has_names=shape not in ("lines", "numbered"))
    return Drawn(names, baskets[:-N_LATER], baskets[-N_LATER:], options, layout)


def draw_rules(random, dataset, n_rules=24):
    """Draw rules whose bounds and labels are those of the table's own cells."""
    columns = [at for at, values in enumerate(dataset.values) if not np.isnan(values).all()]

    def condition():
        attribute = dataset.attributes[column := random.choice(columns)]
        cells, negated = dataset.values[column], random.random() < 0.3
        shown = attribute.show(random.choice(cells[~np.isnan(cells)]))
        if dataset.baskets is None and random.random() < 0.1:
            return Condition(attribute.name, missing=True, negated=negated)
        if attribute.labels:
            return Condition(attribute.name, values=[shown], negated=negated)
        if attribute.kind == "datetime" and random.random() < 0.5:
            return Condition(attribute.name, [(None, random.randrange(24))], part="hour")
        bounds = random.choice([(None, shown), (shown, None), (shown, shown)])
        return Condition(attribute.name, [bounds], negated=negated)

    def antecedent():
        two = [condition(), condition()]
        return random.choice([two[:1], two[:1], two, [AnyOf([two[:1], two[1:]])]])

    return [Rule(antecedent(), [condition()]) for _ in range(n_rules)]


def marks_by_apply(file, rules_file):
    result = CliRunner().invoke(
        main, ["apply", str(file), str(rules_file), "-o", str(out := file.with_name("out.tsv"))]
    )
    assert result.exit_code == 0, result.stderr
    names, *rows = csv.reader(io.StringIO(out.read_text("utf-8-sig")), delimiter="\t")
    return np.array([row[names.index("rule_1") :] for row in rows], int) == 1


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("draw", [draw_table, draw_baskets])
def test_a_row_gets_the_same_mark_alone_and_in_any_batch(tmp_path, draw, seed):
    drawn = draw(random := Random(seed))
    mined = drawn.write(tmp_path / "mined.csv", drawn.mined)
    dataset = qarmine.read_dataset(mined, **drawn.options)
    found = qarmine.score(dataset, draw_rules(random, dataset))
    found.save(saved := tmp_path / "rules.json")
    assert qarmine.score(mined, saved).to_pandas().equals(found.to_pandas())

    ways = [lambda file: found.covers(file).to_numpy(), lambda file: marks_by_apply(file, saved)]

    def marks(members, way, layout=None):
        rows = way(drawn.write(tmp_path / "later.csv", members, layout))
        starts = np.cumsum([0, *map(len, members)])
        assert len(rows) == starts[-1]
        return rows[starts[:-1]].tolist()

    members = drawn.mined + drawn.later
    expected = marks(members, ways[0])
    assert expected[: len(drawn.mined)] == found.covers(dataset).to_numpy().tolist()
    batches = [[row] for row in range(len(members) - N_LATER - 2, len(members))]
    batches += [random.sample(range(len(members)), size) for size in (2, 2, 3, 5, 12)]
    for batch in batches:
        for way in ways:
            assert marks([members[at] for at in batch], way) == [expected[at] for at in batch]
    if draw is draw_table and drawn.layout.has_names:
        layout = draw_layout(random)
        if layout.encoding == "cp1251":  # a few words cannot show a new one
            layout = replace(layout, encoding=drawn.layout.encoding)
        assert marks(members, random.choice(ways), layout) == expected


@pytest.mark.parametrize("seed", range(25))
def test_sql_selects_the_marked_rows_of_the_table_as_it_is_written(tmp_path, seed):
    drawn = draw_table(random := Random(seed))
    drawn = replace(drawn, layout=Layout(), options=for_plain_layout(drawn))
    file = drawn.write(tmp_path / "t.csv", members := drawn.mined + drawn.later)
    dataset = qarmine.read_dataset(
        drawn.write(tmp_path / "mined.csv", drawn.mined), **drawn.options
    )
    found = qarmine.score(file, qarmine.score(dataset, draw_rules(random, dataset)))
    covers, exceptions = found.covers(file).to_numpy(), found.exceptions(file).to_numpy()
    n_written = 0
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({', '.join(f'{n} TEXT' for n in drawn.names)})")
        for number, rule in enumerate(found):
            try:
                query = found[[number]].export("sql")
            except qarmine.InputError as error:  # no function of SQLite knows a year's century
                assert error.place.endswith(("'born'", "'due'"))  # noqa: PT017
                continue
            n_written += 1
            selected = [row for row in range(len(members)) if run(database, query, [members[row]])]
            assert len(selected) == len(run(database, query, members)) == rule.xy
            assert covers[selected, number].all()
            assert not exceptions[selected, number].any()
    assert n_written >= 5


def for_plain_layout(drawn):
    """Give the options for a file with nothing but its names above the rows."""
    names = {f"column_{at}": name for at, name in enumerate(drawn.names, 1)}
    options = {k: v for k, v in drawn.options.items() if not k.endswith(("_line", "encoding"))}
    for option in {"types", "order"} & options.keys():
        options[option] = {names.get(name, name): own for name, own in options[option].items()}
    return options


def run(database, query, members):
    """Run a query on a table of just these rows, as text, which is how SQLite imports a file."""
    database.execute("DELETE FROM t")
    rows = [line for member in members for line in member]
    database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(rows[0]))})", rows)
    return database.execute(query).fetchall()
