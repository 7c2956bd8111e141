"""Made-up tables, in the "column: value" rows that `ask` reads, each with a question."""

from collections.abc import Callable
from random import Random

_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_KEYS = [
    "Name",
    "Model",
    "Product",
    "Plan",
    "Item",
    "Site",
    "Team",
    "Project",
    "Service",
    "Course",
    "Office",
    "Part",
    "Option",
    "Package",
]

Value = Callable[[Random, list[str]], str]


def _amount(low: int, high: int, *layouts: str) -> Value:
    return lambda chance, names: chance.choice(layouts).format(chance.randint(low, high))


def _name(chance: Random, names: list[str]) -> str:
    return chance.choice(names)


def _date(chance: Random, names: list[str]) -> str:
    return f"{chance.randint(1, 28)} {chance.choice(_MONTHS)} {chance.randint(1990, 2030)}"


def _one_of(values: str) -> Value:
    return lambda chance, names: chance.choice(values.split(","))


# A column's names, its values, and ways to ask for it that do not name it.
_COLUMNS: list[tuple[str, Value, str]] = [
    ("Price,Cost,Fee", _amount(2, 900, "${}", "{} EUR", "£{}.50"), "How much is {}?|What does {} cost?"),
    ("Weight,Mass", _amount(1, 400, "{} kg", "{} g", "{} lb"), "How heavy is {}?|How much does {} weigh?"),
    ("Height", _amount(5, 300, "{} cm", "{} m"), "How tall is {}?|How high is {}?"),
    ("Width", _amount(5, 300, "{} cm", "{} mm"), "How wide is {}?"),
    ("Duration,Length", _amount(2, 90, "{} days", "{} minutes"), "How long does {} take?|How long is {}?"),
    ("Warranty,Guarantee", _amount(2, 9, "{} years"), "How long is {} covered for?"),
    ("Seats,Capacity,Users", _amount(2, 500, "{}"), "How many people does {} take?"),
    ("Storage,Disk", _amount(1, 999, "{} GB", "{} TB"), "How much space does {} have?"),
    ("Port", _amount(1024, 9999, "{}"), "Which port does {} listen on?"),
    ("Timeout", _amount(2, 600, "{} s", "{} ms"), "How long before {} times out?"),
    ("Discount,Rate,Share", _amount(1, 95, "{}%"), "What percentage does {} have?"),
    ("Phone,Extension", _amount(1000, 9999, "555-{}", "x{}"), "What number do I call for {}?"),
    ("Room", _amount(100, 480, "{}", "B{}"), "Which room is {} in?"),
    ("Version,Release", _amount(0, 20, "2.{}", "v1.{}.3"), "Which version is {} on?"),
    ("Code,SKU,ID", _amount(100, 9999, "AX-{}", "K{}"), "What code does {} have?"),
    ("Year,Founded,Launched", _amount(1900, 2025, "{}"), "When did {} start?|What year is {} from?"),
    ("Deadline,Due", _date, "When is {} due?|By when must {} be done?"),
    ("Day", _one_of(",".join(_DAYS)), "What day is {} on?"),
    ("Opens,Start time", _amount(5, 11, "{}:00", "{}:30 am"), "What time does {} open?"),
    ("Owner,Manager,Contact,Lead", _name, "Who runs {}?|Who is in charge of {}?|Who do I ask about {}?"),
    ("Location,City,Region", _name, "Where is {}?|Where is {} based?"),
    ("Supplier,Maker,Vendor", _name, "Who makes {}?|Who supplies {}?"),
    ("Colour,Color", _one_of("red,dark blue,green,black,white,silver,orange"), "What colour is {}?"),
    ("Status,State", _one_of("active,retired,on hold,in review,planned"), "What state is {} in?"),
    ("Default", _one_of("true,false,none,auto,0,utf-8,off"), "What does {} default to?"),
]
_BY_NAME = (
    "What is the {1} of {0}?",
    "What's the {1} for {0}?",
    "{0} {1}",
    "{1} of {0}",
    "What is {0}'s {1}?",
)
_ABSENT = 0.2  # of the questions ask for a row or a column that the table lacks


def table_question(chance: Random, names: list[str]) -> tuple[str, str, tuple[int, str] | None]:
    """The question, the table, and the answer's offset and text if it has one."""
    *keys, absent_key = chance.sample(names, chance.randint(3, 5))
    *columns, absent_column = (
        (chance.choice(labels.split(",")), value, wordings)
        for labels, value, wordings in chance.sample(_COLUMNS, chance.randint(3, 4))
    )
    key, column, key_label = chance.choice(keys), chance.choice(columns), chance.choice(_KEYS)
    if chance.random() < _ABSENT:
        key, column = chance.choice([(absent_key, column), (key, absent_column)])
    text, answer = "", None
    for row in keys:
        text += "\n" * bool(text) + f"{key_label}: {row}"
        for each in columns:
            text, value = f"{text}; {each[0]}: ", each[1](chance, names)
            answer = (len(text), value) if (row, each) == (key, column) else answer
            text += value
    wording = chance.choice(column[2].split("|") if chance.random() < 0.5 else _BY_NAME)
    return wording.format(key, column[0].lower()), text, answer
