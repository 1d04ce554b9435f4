"""The course in Google Colab, which has every package that it needs. See README.md.

`%run` lays out the notebooks. The first cell of each notebook runs the rest of this file.
"""

import os
import sys
from pathlib import Path

FOLDER = Path(__file__).absolute().parent

sys.path.insert(0, str(FOLDER))
# The record of practice goes here, as Colab's machine keeps nothing.
os.environ["JUPYTER_DATA_DIR"] = str(FOLDER / ".jupyter")

if __name__ == "__main__":
    from goodfit.handout.unpack import unpack

    for line in unpack(FOLDER):
        print(line)
    print(f"The notebooks are in {FOLDER}. Begin with course/start.ipynb.")
