"""The two parts of NLTK that we use. Whole, it would import SciPy and scikit-learn, which takes a second."""

import sys

from ansptr.imports import hidden

__all__ = ["EnglishStemmer", "RegexpTokenizer"]

_is_ours = "nltk" not in sys.modules
with hidden("scipy", "sklearn"):
    from nltk.stem.snowball import EnglishStemmer
    from nltk.tokenize import RegexpTokenizer

if _is_ours:  # a program that goes on to import NLTK gets all of it
    for _name in [name for name in sys.modules if name.partition(".")[0] == "nltk"]:
        del sys.modules[_name]
