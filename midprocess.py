"""Stage 2: tokens and GloVe to padded tensors with masks.

    python midprocess.py TOKENS TENSORS [--vectors FILE] [--valid TOKENS] [--init MODEL]

Holds out validation questions, cuts long passages into windows, and pads them in length buckets.
Tensors hold ids; the vectors are stored once, in a table. With no arguments it takes the sample.
"""

from ansptr.cli import midprocess, shell

if __name__ == "__main__":
    shell.run_command(midprocess)
