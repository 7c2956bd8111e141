"""What `run` does with an FAQ: store its matcher, as there is nothing to train."""

import hashlib
import json
import random
from collections.abc import Sequence
from pathlib import Path

from ansptr.choice.faq_entries import by_answer
from ansptr.choice.faq_matcher import FaqMatcher, best_encoder
from ansptr.choice.faq_model import FAQ, FaqModel
from ansptr.choice.ranker import ANSWERS, Ranker
from ansptr.choice.scores import scorable, score_rankings
from ansptr.choice.sentence_encoder import SentenceEncoder
from ansptr.errors import InputError
from ansptr.formats.example import Dataset, Example, Gold
from ansptr.formats.faq import faq_rows, left_out
from ansptr.progress import log, some_of
from ansptr.store.files import write_json
from ansptr.store.folders import check_replaceable, kind_of, new_folder, open_folder, read_manifest
from ansptr.store.manifests import ModelManifest, Scores
from ansptr.training.options import flag

_MOST_HELD_OUT = 500  # wordings


def store_faq(
    train: Dataset,
    valid: Dataset | None,
    out: Path,
    inputs: list[Path],
    unused: Sequence[str],
    overwrite: bool,
) -> None:
    """It is scored on `valid`, or else on wordings that are left out for the purpose."""
    faq = by_answer((example.question, answer) for example, answer in faq_rows(train))
    if len(faq) < 2:
        raise InputError("there is nothing to choose among: every question has the same one answer")
    digest = hashlib.sha256(json.dumps(faq).encode()).hexdigest()
    if kind_of(out) == "model" and not overwrite and read_manifest(out, ModelManifest).input_hash != digest:
        raise InputError(f"{out}: holds a finished model; name another folder, or add --overwrite")
    check_replaceable(out, ModelManifest, inputs)
    if unused:
        names = ", ".join(map(flag, unused))
        log.warning("An FAQ needs no training, so %s is not used; --model names a network to train", names)
    if blank := left_out(train):
        log.warning("Left out %d rows with a blank question or answer: %s", len(blank), some_of(blank, 3))

    matcher = FaqMatcher.of(faq, best_encoder())
    scored, questions = (matcher, scorable(valid)) if valid else _held_out(faq, matcher)
    manifest = ModelManifest(
        task="choice",
        architecture={"name": FAQ, "vectors": isinstance(matcher.encoder, SentenceEncoder)},
        input_hash=digest,
        counts={"train": len(matcher.entries.wordings), "valid": len(questions)},
    )
    if questions:
        ranker = Ranker([FaqModel(scored)], tuple(faq))
        rankings = (ranking.positions for ranking in ranker.stream(questions))
        manifest.validation = score_rankings(questions, rankings, ranker.answers)
    with new_folder(out, manifest) as folder:
        write_json(folder / ANSWERS, faq)
        FaqModel(matcher).save(folder)
    log.info("Saved %s, with %d answers and %d questions", out, len(faq), len(matcher.entries.wordings))


def report_scores(model: Path) -> Scores:
    manifest = open_folder(model, ModelManifest)
    if manifest.validation:
        log.info(
            "Validation scores, on %d wordings that were not stored at the time:", manifest.counts["valid"]
        )
    else:
        log.warning(
            "There is nothing to score, as no answer has a second wording; --test takes reworded questions"
        )
    return manifest.validation


def _held_out(faq: dict[str, list[str]], whole: FaqMatcher) -> tuple[FaqMatcher, list[Example]]:
    """A fifth of the wordings of each answer that has several, and the matcher of the others."""
    chance = random.Random(0)
    spare = [(a, q) for a, each in faq.items() for q in chance.sample(each, (len(each) + 3) // 5)]
    held = dict.fromkeys(chance.sample(spare, min(len(spare), _MOST_HELD_OUT)))
    rest = {answer: [q for q in each if (answer, q) not in held] for answer, each in faq.items()}
    questions = [Example(str(n), question, "", (Gold(answer),)) for n, (answer, question) in enumerate(held)]
    return FaqMatcher.of(rest, whole.encoder, whole) if held else whole, questions
