"""The Keras graphs, by name: match-lstm, match-lstm-paper and fast-match.

    python model.py [NAME]

Prints one model's layers and weights. The layers are in ansptr/models, with their equations.
"""

from ansptr.cli import model, shell

if __name__ == "__main__":
    shell.run_command(model)
