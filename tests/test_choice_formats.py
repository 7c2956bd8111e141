import gzip
import json

import pytest

from ansptr import InputError
from ansptr.formats.read import read_dataset


@pytest.fixture
def read(tmp_path):
    """Write a file, and any others that belong with it, and read it."""

    def write_and_read(content, name="questions.data", beside=None, **options):
        for relative, text in {name: content, **(beside or {})}.items():
            path = tmp_path / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            raw = (text if isinstance(text, str) else json.dumps(text)).encode()
            path.write_bytes(gzip.compress(raw) if path.suffix == ".gz" else raw)
        return read_dataset(tmp_path / name, **options)

    return write_and_read


def right(dataset):
    return [[answer.text for answer in example.answers] for example in dataset.examples]


def choices(dataset):
    assert dataset.task == "choice"
    return [(e.question, e.candidates, r) for e, r in zip(dataset.examples, right(dataset), strict=True)]


def ids(dataset):
    return [example.id for example in dataset.examples]


MCTEST = (
    'ours.0\tAuthor: 1\t"Row," said Ida.\\newlineBo rowed.'
    + "\tone: Who rowed?\tIda\tBo\tCy\tDi" * 4
    + "\r\n"
)


def test_mctest(read):
    dataset = read(MCTEST, "ours.tsv", {"ours.ans": "B\tA\tD\tC\r\n"}, need_answers=True)
    assert ids(dataset) == ["ours.0-1", "ours.0-2", "ours.0-3", "ours.0-4"]
    assert right(dataset) == [["Bo"], ["Ida"], ["Di"], ["Cy"]]
    assert choices(dataset)[0][:2] == ("Who rowed?", ("Ida", "Bo", "Cy", "Di"))
    assert {(e.context, e.article) for e in dataset.examples} == {('"Row," said Ida. Bo rowed.', "ours.0")}


def test_mctest_statements_take_the_answers_of_the_folder_above(read):
    dataset = read(MCTEST, "statements/ours.statements.tsv", {"ours.ans": "B\tB\tB\tB\n"})
    assert right(dataset) == [["Bo"]] * 4


def test_mctest_without_answers_can_be_predicted_but_not_trained_on(read):
    assert right(read(MCTEST, "ours.tsv")) == [[]] * 4
    with pytest.raises(InputError, match=r"ours\.ans"):
        read(MCTEST, "ours.tsv", need_answers=True)


@pytest.mark.parametrize(
    ("answers", "cause"), [("A\tB\tC\tE\n", "ours.ans: line 1"), ("A B C D\n" * 2, "1 stories.*answers 2")]
)
def test_mctest_answers_must_fit(read, answers, cause):
    with pytest.raises(InputError, match=cause):
        read(MCTEST, "ours.tsv", {"ours.ans": answers})


TIDES = [("Why tides?", ('"Moon" pull', "Wind"), ['"Moon" pull']), ("Why fog?", ("Owls",), [])]
WIKIQA = (
    "QuestionID\tQuestion\tDocumentID\tDocumentTitle\tSentenceID\tSentence\tLabel\n"
    'Q4\tWhy tides?\tD\tSea\tD-0\t"Moon" pull\t1\n'
    "Q4\tWhy tides?\tD\tSea\tD-1\tWind\t0\n"
    "Q9\tWhy fog?\tE\tAir\tE-0\tOwls\t0\n"
)
JACANA = (
    "<QApairs id='1.4'>\n<question>\nWhy\ttides?\nWRB\tNNS\n</question>\n"
    '<positive>\n"Moon"\tpull\nNN\tNN\nMoon\t\n1\t\n</positive>\n<negative>\nWind\nNN\n</negative>\n</QApairs>\n'
    "<QApairs id='2'>\n<question>\nWhy\tfog?\n</question>\n<negative>\nOwls\n</negative>\n</QApairs>\n"
)
SCATTERED = '{}\n{}Why tides?,{},"""Moon"" pull"\n{}Why fog?,{},Owls\n{}Why tides?,{},Wind\n'


def scattered(header, keys=("", "", ""), yes="1", no="0"):
    return SCATTERED.format(header, keys[0], yes, keys[1], no, keys[2], no)


@pytest.mark.parametrize(
    ("content", "keys", "scores_all_right"),
    [
        (WIKIQA, ["Q4", "Q9"], True),
        ('Why tides?\t"Moon" pull\t1\nWhy tides?\tWind\t0\nWhy fog?\tOwls\t0\n', ["1", "2"], True),
        (JACANA, ["1.4", "2"], False),
        (scattered("qtext,label,atext"), ["1", "2"], False),
        (scattered("Question,Label,Answer", yes="TRUE", no="False"), ["1", "2"], True),
        (scattered("id,question,label,candidate", ("t,", "f,", "t,"), "yes", "no"), ["t", "f"], True),
        (scattered("id,question,label,candidate", ("7,", "8,", "9,")), ["1", "2"], True),
        (scattered("question,label,answer", yes="1.00E+00", no="0.00"), ["1", "2"], True),
    ],
    ids=[
        "wikiqa",
        "bare wikiqa",
        "jacana",
        "trec csv",
        "true or false",
        "question ids",
        "row ids",
        "decimals",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_labelled_pairs(read, content, keys, scores_all_right, line_end):
    dataset = read("\ufeff" + content.replace("\n", line_end))
    assert (choices(dataset), ids(dataset), dataset.scores_all_right) == (TIDES, keys, scores_all_right)


def test_pairs_may_have_a_story_or_no_labels(read):
    dataset = read("context,question,answer,label\nBo met Ida.,Who?,Bo,0\nBo met Ida.,Who?,Ida,1\n")
    assert choices(dataset) == [("Who?", ("Bo", "Ida"), ["Ida"])]
    assert choices(read("question,candidate\nWho?,Bo\nWho?,Ida\n")) == [("Who?", ("Bo", "Ida"), [])]


VOCABULARY = {"vocabulary": "idx_1\twhy\nidx_2\tinsure\nidx_3\tfloods\nidx_4\tfires\n"}
ANSWERS = "1\tidx_3\n2\tidx_4\n3\tidx_3 idx_4\n"


@pytest.mark.parametrize(
    ("name", "line", "answer_file", "candidates"),
    [
        ("train", "idx_1 idx_2\t1 3", "answers.label.token_idx", ()),
        ("dev", "1 3\tidx_1 idx_2\t2 1", "answers.label.token_idx", ("fires", "floods")),
        ("x.token.gz", "home\tidx_1 idx_2\t1 3", "InsuranceQA.label2answer.token.encoded.gz", ()),
        ("x.raw.gz", "home\tidx_1 idx_2\t1 3\t2", "InsuranceQA.label2answer.raw.encoded", ("fires",)),
    ],
)
def test_insuranceqa(read, name, line, answer_file, candidates):
    with pytest.raises(InputError, match=f"{answer_file.removesuffix('.gz')} is missing"):
        read(line, name, VOCABULARY)
    dataset = read(line, name, {answer_file: ANSWERS})
    assert choices(dataset) == [("why insure", candidates, ["floods", "floods fires"])]
    with pytest.raises(InputError, match="line 2: 'idx_9' is not in vocabulary"):
        read(f"{line}\n{line.replace('idx_2', 'idx_9')}", name)


def test_babi(read):
    dataset = read(
        "1 Bo took a fig.\n2 What has Bo? \tfig\t1\n3 Bo took a pen.\n4 What has Bo?\tfig,pen\t1 3\n"
        "1 Ida left.\n2 Who left?\t\n"
    )
    assert [e.context for e in dataset.examples] == [
        "Bo took a fig.",
        "Bo took a fig.\nBo took a pen.",
        "Ida left.",
    ]
    assert choices(dataset) == [
        ("What has Bo?", (), ["fig"]),
        ("What has Bo?", (), ["fig,pen"]),
        ("Who left?", (), []),
    ]
    first, second, third = (e.article for e in dataset.examples)
    assert first == second != third
    assert ids(dataset) == ["1", "2", "3"]


DIALOG = "1 hi\thello, friend\n2 inn R_price low\n3 <SILENCE>\ttry the inn\n"


@pytest.mark.parametrize(("task", "candidates"), [(1, ("hello, friend", "try the inn")), (6, ("bye",))])
def test_dialog_babi(read, task, candidates):
    name = f"dialog-babi-task{task}dev.txt"
    assert choices(read(DIALOG, name))[0] == ("hi", (), ["hello, friend"])
    listings = {
        "dialog-babi-candidates.txt": "1 hello, friend\n1 try the inn\n",
        "dialog-babi-task6-dstc2-candidates.txt": "1 bye\n",
    }
    first, second = read(DIALOG, name, listings).examples
    assert (first.context, second.context) == ("", "hi\nhello, friend\ninn R_price low")
    assert first.candidates == candidates
    assert first.candidates is second.candidates


def test_childrens_book_test(read):
    dataset = read("1 Who barks ?\n2 The XXXXX barks .\tdog\t\tcat|dog\n\n")
    assert choices(dataset) == [("The XXXXX barks .", ("cat", "dog"), ["dog"])]
    assert dataset.examples[0].context == "Who barks ?"


def test_film_titles_keep_their_commas_where_the_entities_are_listed(read):
    line, name = "1 what did Bo film?\tRun, Ida, Run, Fog\n", "questions/full/dev.txt"
    assert right(read(line, name)) == [["Run", "Ida", "Run", "Fog"]]
    entities = {"knowledge_source/entities.txt": "Run\nRun, Ida, Run\nFog\n"}
    assert right(read(line, name, entities)) == [["Run, Ida, Run", "Fog"]]


def test_dbll_keeps_only_rewarded_answers_and_the_story(read):
    lines = [
        "Bo is in the shed.\t\t0",
        "Where is Bo? \tshed\t1",
        "Ida is in the loft.\t\t0",
        "Where is Ida? \tshed\t0",
        "No.\tCan_you_give_me_a_hint?\t0",
        "loft\t\t0",
        "Where is Bo? \tloft\t0",
        "Wrong.\t\t0",
        "Where is Ida? \tloft\t0",
        "Yes!\t\t1",
    ]
    dataset = read("".join(f"{n} {line}\n" for n, line in enumerate(lines, start=1)))
    assert right(dataset) == [["shed"], [], [], ["loft"]]
    assert dataset.examples[-1].context == "Bo is in the shed.\nIda is in the loft."


CNN = (
    "http://example.org/a\n\n@entity2 beat @entity1\n\n@placeholder won\n\n@entity2\n\n"
    "@entity2:Bo\n@entity1:Ida: Jr"
)


def test_cnn_file_or_folder(read, tmp_path):
    dataset = read(CNN, "b.question", {"a.question": CNN})
    assert choices(dataset) == [("@placeholder won", ("@entity1", "@entity2"), ["@entity2"])]
    assert dataset.examples[0].context == "@entity2 beat @entity1"
    assert ids(read_dataset(tmp_path)) == ["a", "b"]


SIMPLE = (
    "www.freebase.com/m/1\twww.freebase.com/boats/boat/home_port\twww.freebase.com/m/2\twhere is ida moored\n"
)


def test_simple_questions(read):
    assert choices(read(SIMPLE)) == [("where is ida moored", (), ["boats boat home port"])]


QUIZ = [("Sky?", ("blue", "red", "tan"), ["blue"]), ("Sand?", ("pink", "lime", "gold"), ["gold"])]


def quiz(header, first, second):
    return f"{header}\nSky?,blue,red,tan,{first}\nSand?,pink,lime,gold,{second}\n"


def quiz_rows(options, answers, column="answer"):
    return [
        {"question": q, "choices": options(c), column: a} for (q, c, _), a in zip(QUIZ, answers, strict=True)
    ]


QUIZZES = {
    "letters": quiz("question,A,B,C,answer", "a", "(C)"),
    "texts": quiz("Question,Option A,Option B,Option C,Correct Answer", "Blue ", "gold"),
    "opa": quiz("question,opa,opb,opc,answer", "A", "C"),
    "Q beside options": quiz("Q,A,B,C,answer", "A", "C"),
    "texts and letters": quiz("question,A,B,C,answer", "blue", "C"),
    "from 0": quiz("question,A,B,C,answer", 0, 2),
    "from 1": quiz("question,choice1,choice2,choice3,answer", "1.0", "3.0"),
    "from 0 despite the columns": quiz("question,option_1,option_2,option_3,label", 0, 2),
    "title and blank rows": "Questions\r\n\r\n"
    + quiz("question,A,B,C,answer", "A", "C").replace(",", ";")
    + ";;;;",
    "blank options": "question,A,B,C,D,answer\nSky?,blue,red,tan,,A\nSand?,pink,,lime,gold,D\n",
    "one cell": "question,options,answer\nSky?,blue | red | tan,A\nSand?,['pink' 'lime' 'gold'],C\n",
    "list": quiz_rows(list, [0, 2]),
    "lines": "\n".join(map(json.dumps, quiz_rows(list, ["blue", ["gold"]]))),
    "lettered": quiz_rows(lambda texts: dict(zip("ABC", texts, strict=True)), "AC"),
    "hugging face": quiz_rows(lambda texts: {"text": texts, "label": ["x", "y", "z"]}, "xz", "answerKey"),
}


@pytest.mark.parametrize("saved", QUIZZES)
def test_options_however_they_are_saved(read, saved):
    assert choices(read(QUIZZES[saved])) == QUIZ


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("question,option_1,option_2,option_3,answer", [["blue"], ["lime"]]),
        ("question,option_0,option_1,option_2,answer", [["red"], ["gold"]]),
        ("question,A,B,C,answer_number", [["blue"], ["lime"]]),
        ("question,A,B,C,answer_index", [["red"], ["gold"]]),
    ],
)
def test_column_names_settle_where_numbers_start(read, header, expected):
    assert right(read(quiz(header, 1, 2))) == expected


def test_options_with_a_story_and_without_answers(read):
    assert choices(read("passage,question,A,B,answer\nBo met Ida.,Who?,Bo,Ida,Ida\n")) == [
        ("Who?", ("Bo", "Ida"), ["Ida"])
    ]
    [example] = read("story,question,A,B\nBo met Ida.,Who?,Bo,Ida\n").examples
    assert (example.context, example.candidates, example.answers) == ("Bo met Ida.", ("Bo", "Ida"), ())


def test_an_faq_and_questions_alone_have_no_lists(read):
    assert choices(read("Question,Answer,label\nOpen?,At nine.,hours\n")) == [("Open?", (), ["At nine."])]
    assert choices(read("Questions\n\nquestion\nWell, when?\n")) == [("Well, when?", (), [])]
    assert choices(read("```csv\nquestion,answer\nOpen?,At nine.\n```\n")) == [("Open?", (), ["At nine."])]
    assert choices(read([{"question": "When?"}])) == [("When?", (), [])]


FAQS = {
    "Q and A": "Q,A\nOpen?,At nine.\nShut?,At five.\n",
    "Q and A in JSON": [{"q": "Open?", "a": "At nine."}, {"q": "Shut?", "a": "At five."}],
    "article ids": "article,question,answer\nKB-1,Open?,At nine.\nKB-2,Shut?,At five.\n",
    "article titles": "article,question,answer\nOur opening hours,Open?,At nine.\nOur hours,Shut?,At five.\n",
    "a copy of the answers": "Q,A,html,topic\nOpen?,At nine.,At nine.,a\nShut?,At five.,At five.,b\n",
    "an unused label column": "question,answer,label\nOpen?,At nine.,\nShut?,At five.,\n",
    "all marked correct": "question,answer,correct\nOpen?,At nine.,yes\nShut?,At five.,yes\n",
    "a start date": "question,answer,start\nOpen?,At nine.,2024-01-05\nShut?,At five.,2024-02-05\n",
    "blank rows": [
        {"question": "Open?", "answer": "At nine."},
        {"question": None, "answer": ""},
        {},
        {"question": "Shut?", "answer": "At five."},
    ],
}


@pytest.mark.parametrize("saved", FAQS)
def test_an_faq_however_it_is_saved(read, saved):
    dataset = read(FAQS[saved])
    assert choices(dataset) == [("Open?", (), ["At nine."]), ("Shut?", (), ["At five."])]
    assert [example.context for example in dataset.examples] == ["", ""]


def test_an_article_that_is_prose_is_a_story(read):
    [example] = read("article,question,A,B,answer\nBo met Ida.,Who?,Bo,Ida,B\n").examples
    assert example.context == "Bo met Ida."


def test_one_blank_question_does_not_refuse_an_faq(read):
    assert choices(read("question,answer\n,At five.\nOpen?,At nine.\n"))[1] == ("Open?", (), ["At nine."])


def test_an_answer_that_is_a_snippet_of_json_stays_text(read):
    assert right(read('question,answer\nWhich setting?,"{""port"": 80}"\n')) == [['{"port": 80}']]


@pytest.mark.parametrize("header", ["answer1,answer2", "Answer A,Answer B", "answer,answer_2"])
def test_numbered_answer_columns_in_a_span_file_are_all_right(read, header):
    dataset = read(f"question,context,{header}\nWho?,Bo met Ida Lind.,Ida,Ida Lind\nWho?,Cy left.,Cy,\n")
    assert (dataset.task, right(dataset)) == ("span", [["Ida", "Ida Lind"], ["Cy"]])


def test_numbered_answer_columns_are_options_where_one_is_picked_or_none_is_a_span(read):
    picked = read("question,context,answer0,answer1,label\nWho?,Bo met Ida.,Bo,Ida,1\n")
    assert choices(picked) == [("Who?", ("Bo", "Ida"), ["Ida"])]
    assert choices(read("question,context,answer0,answer1\nWho?,Bo met Ida.,Cy,Di\n")) == [
        ("Who?", ("Cy", "Di"), [])
    ]


@pytest.mark.parametrize(
    "extra",
    [
        {"label": 1},
        {"a": "x", "b": "y"},
        {"options": ["Cy", "Di"]},
        {"options": ["Bo", "Ida"], "answer_start": 7},
    ],
    ids=str,
)
def test_extra_fields_leave_a_span_file_a_span_file(read, extra):
    row = {"question": "Who?", "context": "Bo met Ida.", "answer": "Ida"}
    dataset = read([row | extra])
    assert (dataset.task, right(dataset), dataset.examples[0].candidates) == ("span", [["Ida"]], ())


def test_the_format_overrides_the_layout(read):
    table = "question,context,A,B,answer\nWho?,Bo met Ida.,Bo,Ida,Ida\n"
    assert read(table, file_format="spans").task == "span"
    assert right(read("question,body,answer\nWho?,Bo met Ida.,Ida\n", file_format="faq")) == [["Ida"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (MCTEST + "ours.1\tcut off\n", "line 2: has 2 tab-separated fields; expected 23"),
        (WIKIQA + "Q9\tWhy fog?\n", "line 5: has 2"),
        (WIKIQA.replace("Wind\t0", "Wind\t2"), "line 3: the label is '2'"),
        (JACANA.replace("</positive>\n", ""), "line 6: <positive> is empty or never closed"),
        (JACANA.removesuffix("</QApairs>\n"), "line 17: .*cut off"),
        ("1 Bo left.\nIda left.\n", "line 2: should start with a number"),
        ("1 Bo left.\n3 Who?\tBo\t1\n", "line 2: is numbered 3"),
        ("1 Bo left.\n2 Who?\tBo\t1\n3 Who?\n", "line 3: expected"),
        ("1 Bo left.\t\t0\n2 Who?\tBo\n", "line 2: .*reward"),
        (CNN.replace("@entity2:Bo", "Bo"), "line 9: expected @entityN"),
        (SIMPLE + "x\ty\n", "line 2: has 2"),
        (quiz("question,A,B,C,answer", 1, 2), "row 2: .*from 0 or a number from 1; rename"),
        (quiz("question,A,B,C,answer", 0, 3), "row 3: the answer '3' is not one of its options"),
        (quiz("question,A,B,C,answer", "A", "E"), "row 3: the answer 'E'"),
        ("question,option1,option2,answer\nHalf of 2?,2,1,1\n", "row 2: .*could be the option's text or"),
        ("question,A,B,C,answer\nSky?,blue,,tan,B\n", "row 2: the answer 'B'"),
        ("question,A,B,answer\nSky?,blue,,A\n", "row 2: has fewer than two options"),
        ("question,answer,label\nWho?,Bo,1\nWho?,Ida,\n", "row 3: the label is ''"),
        ("question,body,answer\nWho?,Bo met Ida.,Ida\n", "'body' seems to hold the passages"),
        ("question,answer,label\nWho?,Bo,1\n,Ida,0\n", "row 3: has a blank question"),
        (quiz("question,first,second,third,answer", "A", "C"), "seems to be multiple choice"),
        (quiz("question,first,second,third,answer", 0, 2), "seems to be multiple choice"),
        (quiz("question,first,second,third,answer", "blue", "gold"), "seems to be multiple choice"),
        ("question,correct_answer,distractor1\nSky?,blue,red\n", "seems to be multiple choice"),
        ("question,answer\nSky? a) blue b) red,a\nSand? a) pink b) gold,b\n", "seems to be multiple choice"),
        ("question,passage,one,two,answer\nWho?,Bo met Ida.,Bo,Ida,B\n", "seems to be multiple choice"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_bad_file_is_named_with_its_place_and_cause(read, content, cause):
    with pytest.raises(InputError, match=f"questions.data: {cause}"):
        read(content)
