"""Passages, and answers of the right size."""

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from ansptr import Documents
from ansptr.documents.extract import extract_text
from ansptr.documents.passages import LONGEST, cut_passages
from ansptr.documents.questions import kind_of

CASES = ROOT / "tests" / "documents"
RIGHT = [
    ("minus.txt", "What was the growth rate?", "-2.4%"),
    ("cp1252.txt utf16.txt undeclared-1252.html declared-latin1.html", "What is the yearly fee?", "£45"),
    ("owner-password.pdf guarantee.docx", "How long is the kettle guaranteed for?", "three years"),
    ("hyphenated.pdf soft-hyphen.html", "How often must the thermostat be replaced?", "every six years"),
    ("across-pages.pdf", "How soon is the deposit returned to the hirer?", "fourteen days"),
    ("two-columns.pdf", "When did the south bridge open?", "1931"),
    ("form.pdf", "What is the return date?", "12 June 2024"),
    ("headings.md", "How long is the Otter battery guaranteed for?", "three years"),
    ("table.md table.html table.pdf", "What is the price of the Otter?", "$1,250"),
    ("hidden.html", "How much does a day ticket cost?", "7 pounds"),
    ("markup.md", "Where are settings kept?", "config/site.yaml"),
    ("faq.md", "Where is my parcel?", "Use the tracking link in your confirmation email."),
    ("rust.txt", "What are the causes of rust?", "1. salt water\n2. scratched paint\n3. damp storage"),
    ("repeated.txt", "When was the mill built?", "1820"),
]
HANDBOOK = """# Handbook

## Leave

Staff get 27 days of leave a year. Unused leave cannot be carried into the next year. Ask early for August.

## Printer

The printer stands on the second floor. It is serviced in May.

To clear a paper jam:

1. Switch the printer off.
2. Open the rear flap.
3. Pull the sheet out slowly.

## Doors

The side door is locked at night because the alarm does not cover the yard. Keys are kept at the desk.

To see who came in, run:

```
doors --log today
```

## Travel

Bring these on every trip:

- your passport
- the company card
- a charger
"""


@pytest.mark.parametrize(("name", "question", "right"), [(n, q, a) for ns, q, a in RIGHT for n in ns.split()])
def test_each_case_gives_its_right_answer(compact, name, question, right):
    [found] = Documents.load(CASES / name, reader=compact).ask(question)
    assert found.text.removeprefix("within ") == right
    assert found.score > (0.3 if name == "minus.txt" else 0.5)  # which has no "rate"


@pytest.mark.parametrize(
    ("question", "text", "heading"),
    [
        ("how many days of leave do staff get", "27", "Leave"),
        ("Can I carry unused leave over?", "Unused leave cannot be carried into the next year.", "Leave"),
        (
            "How do I clear a paper jam?",
            "1. Switch the printer off.\n2. Open the rear flap.\n3. Pull the sheet out slowly.",
            "Printer",
        ),
        (
            "Why is the side door locked?",
            "The side door is locked at night because the alarm does not cover the yard. "
            "Keys are kept at the desk.",
            "Doors",
        ),
        ("how to see who came in", "To see who came in, run:\n\ndoors --log today", "Doors"),
        ("What should I bring on a trip?", "- your passport\n- the company card\n- a charger", "Travel"),
    ],
)
def test_an_answer_has_the_size_that_its_question_asks_for(tmp_path, compact, question, text, heading):
    (path := tmp_path / "handbook.md").write_text(HANDBOOK)
    documents = Documents.load(path, reader=compact)
    [found] = documents.ask(question)
    assert (found.text.removesuffix(" days"), found.headings) == (text, ("Handbook", heading))
    assert documents.text(path)[found.document_offset :].startswith(found.text)
    assert found.passage[found.passage_offset :].startswith(found.text)
    assert found.sentence[found.start - found.sentence_start :].startswith(found.text)
    assert HANDBOOK[found.start : found.end].endswith(found.text[-2:])


@pytest.mark.parametrize(
    "question", ["How many days of sick pay do contractors get?", "Can I bring my dog?", "wifi password"]
)
def test_a_question_with_no_answer_gets_little_confidence(compact, question):
    assert Documents.from_texts([HANDBOOK], reader=compact).ask(question)[0].score < 0.4


def test_a_list_is_whole_though_it_spans_passages(compact):
    steps = [
        f"{n}. Turn valve {n} by a quarter, and wait until the gauge beside it has settled."
        for n in range(1, 15)
    ]
    [found] = Documents.from_texts(["To drain the boiler:\n" + "\n".join(steps)], reader=compact).ask(
        "How do I drain the boiler?"
    )
    assert found.text == "\n".join(steps)


@pytest.mark.parametrize(
    ("kind", "questions"),
    [
        ("fact", "How long is it?|who signed it|In what year was it built?|default port|What's the fee?"),
        ("yes or no", "Can I pay by card?|is it safe|Doesn’t it rust?|If it rains, is the match off?"),
        (
            "explanation",
            "How do I pay?|why|It is stuck. What should I do?|Can you tell me how to pay?|reset pin",
        ),
        ("list", "What are the causes of rust?|Which file types are read?|list the fees"),
    ],
)
def test_a_question_s_kind_is_told_from_its_wording(kind, questions):
    assert {question: kind_of(question) for question in questions.split("|")} == dict.fromkeys(
        questions.split("|"), kind
    )


_PIECES = ["word " * 90, "End. ", "\n\n", "\n", "x" * 900, "\n# Title\n", "\n- item", "**é** ", "\n```\n"]


@given(st.lists(st.sampled_from(_PIECES), max_size=25))
def test_passages_hold_every_block_and_know_its_place(pieces):
    document = extract_text("".join(pieces), "md")
    passages = list(cut_passages(document))
    whole, blocks = "".join(each.lead + each.text for each in passages), iter(document.blocks)
    for passage in passages:
        assert whole[passage.start :].startswith(passage.text)
        assert len(passage.text) <= 2 * LONGEST
        for part in passage.parts:
            if not part.goes_on:
                block = next(blocks)
                offset = part.start - (len(block.text) - len(block.text.lstrip())) * (
                    len(block.text) > LONGEST
                )
            start, end = part.start - offset, part.end - offset
            assert passage.cut(part.start, part.end) == block.text[start:end]
            assert passage.locate(part.start, part.end) == block.locate(start, end)
    assert next(blocks, None) is None


def test_a_name_that_the_passage_lacks_lowers_the_confidence(compact):
    documents = Documents.load(CASES / "headings.md", reader=compact)
    [found] = documents.ask("How long is the Kestrel battery guaranteed for?")
    assert found.score < 0.3


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("What licence does init use by default?", "ISC"),
        ("default number of retries", "4"),
        ("default timeout", "30 seconds"),
    ],
)
def test_a_stated_default_answers(compact, question, value):
    text = (
        "# init-licence\n\n- Default: ISC\n\n"
        "The value that init should use by default for the package licence.\n\n"
        "# retries\n\nHow often a fetch is tried again, 10 at most. Defaults to 4.\n\n"
        "# timeout\n\nSet it to 90 on slow links. The default is 30 seconds.\n"
    )
    assert Documents.from_texts([text], reader=compact).ask(question)[0].text == value


def test_an_option_answers_which_option_and_heads_what_it_does(tmp_path, compact):
    (path := tmp_path / "tool.html").write_text(
        "<h1>Options</h1><dl><dt>--quiet</dt><dd>Print nothing but errors.</dd>"
        "<dt>--keep-going</dt><dd>Continue after a file has failed.</dd></dl>"
    )
    documents = Documents.load(path, reader=compact)
    [option], [how] = documents.ask_batch(
        ["Which option continues after a failure?", "how to print only errors"]
    )
    assert (option.text, how.text) == ("--keep-going", "--quiet\n\nPrint nothing but errors.")
    assert documents.text(path).count("--quiet") == 1
