"""What the featurisers look words up in."""

from dataclasses import dataclass

from ansptr.store.files import Array


@dataclass(frozen=True)
class WordFacts:
    """Facts about the distinct words of some texts, indexed by token id."""

    vectors: Array  # (word, dimension)
    ranks: Array  # from 1, by frequency in training; UNRANKED for rare and unseen words
    plain_ids: Array  # equal for words that differ only in case or accents
    stem_ids: Array
    ends_sentence: Array
    negates: Array
    is_punctuation: Array
    is_stop_word: Array
    rarity: Array  # 0 for the commonest word, 1 for an unranked one
    features: Array  # (word, shapes + rarity + lacks a vector)
