"""Change a question a little, so that its passage still looks right and no longer answers it."""

import re
from collections.abc import Callable
from random import Random

from ansptr.documents.terms import terms

_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w'-]+(?: (?:of |de |the )?[A-Z][\w'-]+)*")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_LONG_WORD = re.compile(r"\b[a-z]{5,}\b")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|had|does|do|did|can|could|would|will)\b")
_PARTICIPLE = re.compile(r"\b(?=[a-z]{3,}ed\b)")
_NEGATION = re.compile(r"n't\b| not\b| never\b")
_ENDINGS = ("tion", "ment", "ing", "ity", "ers", "ed", "ly", "al", "ic", "er", "s", "")
_OPPOSITES = """
first:last first:second first:final largest:smallest larger:smaller large:small biggest:smallest big:small
most:least more:less more:fewer highest:lowest higher:lower high:low longest:shortest longer:shorter
long:short oldest:youngest oldest:newest older:younger old:new earliest:latest earlier:later early:late
before:after begin:end began:ended start:stop start:end started:ended started:stopped beginning:end open:close
opened:closed increase:decrease increased:decreased increases:decreases increasing:decreasing rise:fall
rose:fell grow:shrink win:lose won:lost winning:losing gain:lose gained:lost victory:defeat born:killed
birth:death die:survive died:survived north:south east:west northern:southern eastern:western upper:lower
above:below top:bottom inside:outside internal:external inner:outer major:minor majority:minority main:minor
primary:secondary maximum:minimum best:worst better:worse good:bad positive:negative strong:weak
strongest:weakest common:rare commonly:rarely often:rarely usually:never always:never typically:rarely
popular:unpopular important:unimportant known:unknown official:unofficial legal:illegal formal:informal
direct:indirect possible:impossible able:unable successful:unsuccessful similar:different same:different
public:private modern:ancient current:former original:final new:former permanent:temporary include:exclude
included:excluded includes:excludes allow:forbid allowed:forbidden allows:prevents accept:reject
accepted:rejected support:oppose supported:opposed agree:disagree agreed:refused cause:prevent
caused:prevented create:destroy created:destroyed built:demolished build:destroy founded:dissolved
established:abolished introduced:abolished add:remove added:removed join:leave joined:left enter:leave
entered:left arrive:leave buy:sell bought:sold give:take gave:took receive:send received:sent import:export
imports:exports attack:defend attacked:defended help:hinder helped:hindered improve:worsen use:avoid
used:avoided required:optional need:avoid with:without for:against male:female men:women man:woman
father:mother son:daughter brother:sister husband:wife king:queen summer:winter day:night hot:cold warm:cool
rich:poor urban:rural local:foreign domestic:foreign ally:enemy war:peace advantage:disadvantage
benefit:drawback fast:slow fastest:slowest easy:difficult simple:complex full:partial enable:disable
found:lost discovered:ignored released:withdrawn approved:rejected passed:repealed elected:defeated
appointed:dismissed continue:stop
"""
_OPPOSITE: dict[str, list[str]] = {}
for _one, _other in (pair.split(":") for pair in _OPPOSITES.split()):
    _OPPOSITE.setdefault(_one, []).append(_other)
    _OPPOSITE.setdefault(_other, []).append(_one)

# From a question, its answer's sentence and the text around that. None if the change does not apply.
Change = Callable[[str, str, str, Random], str | None]


def other_name(question: str, sentence: str, around: str, chance: Random) -> str | None:
    names = [name for name in _NAME.findall(question) if name.split()[-1].removesuffix("'s") in sentence]
    others = [name for name in _NAME.findall(around) if not _shares_a_term(name, question)]
    return _swapped(question, names, others, chance)


def other_number(question: str, sentence: str, around: str, chance: Random) -> str | None:
    if not (numbers := [number for number in _NUMBER.findall(question) if number in sentence]):
        return None
    number = chance.choice(numbers)
    others = [other for other in _NUMBER.findall(around) if len(other) == len(number)]
    if not others or chance.random() < 0.4:
        at = chance.choice([i for i, each in enumerate(number) if each.isdigit()][-2:])
        others = [number[:at] + digit + number[at + 1 :] for digit in "123456789"]
    return _swapped(question, [number], [other for other in others if other not in question], chance)


def other_word(question: str, sentence: str, around: str, chance: Random) -> str | None:
    """The new word has the old one's ending, which mostly keeps the grammar."""
    if not (words := [word for word in _LONG_WORD.findall(question) if word in sentence and terms(word)]):
        return None
    word = chance.choice(words)
    alike = (
        other for other in _LONG_WORD.findall(around) if _ending(other) == _ending(word) and terms(other)
    )
    return _swapped(question, [word], [each for each in alike if not _shares_a_term(each, question)], chance)


def opposite(question: str, sentence: str, around: str, chance: Random) -> str | None:
    words = [word for word in re.findall(r"\w+", question) if word in _OPPOSITE]
    # "For" and "with" are in too many questions, and seldom carry the meaning.
    if not (words := [word for word in words if word not in ("for", "with") or chance.random() < 0.03]):
        return None
    word = chance.choice(words)
    return _swapped(question, [word], [other for other in _OPPOSITE[word] if other not in sentence], chance)


def negation(question: str, sentence: str, around: str, chance: Random) -> str | None:
    if _NEGATION.search(question):
        return _NEGATION.sub("", question.replace("can't", "can").replace("won't", "will"), 1)
    if _PARTICIPLE.search(question) and chance.random() < 0.6:
        word = chance.choice(["never ", "not ", "no longer "]) if _AUXILIARY.search(question) else "never "
        return _PARTICIPLE.sub(word, question, 1)
    word = chance.choice([" not", " not", "n't", " never", " no longer"])
    negated = _AUXILIARY.sub(lambda verb: verb[0] + word, question, 1)
    return negated.replace("cann't", "can't").replace("willn't", "won't") if negated != question else None


def _swapped(question: str, olds: list[str], news: list[str], chance: Random) -> str | None:
    if not (olds and news):
        return None
    old, new = chance.choice(olds), chance.choice(news)
    changed = re.sub(rf"(?<!\w){re.escape(old)}(?!\w)", lambda _: new, question, count=1)
    return changed if changed != question else None


def _shares_a_term(one: str, other: str) -> bool:
    return not set(terms(one).split()).isdisjoint(terms(other).split())


def _ending(word: str) -> str:
    return next(ending for ending in _ENDINGS if word.endswith(ending))
