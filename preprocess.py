"""Stage 1: questions and answers to tokens with character offsets.

    python preprocess.py INPUT... TOKENS

Reads SQuAD json, JSON rows, CSV or a Label Studio export, tokenises each passage once, and finds
each answer's first and last token. With no arguments it reads the sample.
"""

from ansptr.cli import preprocess, shell

if __name__ == "__main__":
    shell.run_command(preprocess)
