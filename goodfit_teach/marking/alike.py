"""Orders answers so that alike ones come one after another."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

WORD = re.compile(r"\w+")
COMMON = 1_000  # answers
LONGEST = 5_000  # characters of an answer that are compared


def alike_order(answers: Mapping[str, str]) -> list[str]:
    """Starts at the first answer, and always goes on to the most alike of those that are left.

    Likeness is the cosine between two answers' sets of words, in which rare words weigh more.
    """
    names = list(answers)
    words = [sorted(set(WORD.findall(answers[name][:LONGEST].casefold()))) for name in names]
    places = defaultdict(list)
    for place, answer in enumerate(words):
        for word in answer:
            places[word].append(place)
    weight = {word: math.log((1 + len(names)) / len(found)) ** 2 for word, found in places.items()}
    lengths = np.sqrt([sum(map(weight.__getitem__, answer)) or 1 for answer in words])
    # A word that very many answers use tells little, and is the slowest to count.
    users = {word: np.array(found) for word, found in places.items() if len(found) <= COMMON}

    order, place = [], 0
    taken = np.zeros(len(names), dtype=bool)
    for _ in names:
        order.append(names[place])
        taken[place] = True
        shared = np.zeros(len(names))
        for word in words[place]:
            if word in users:
                shared[users[word]] += weight[word]
        place = int(np.argmax(np.where(taken, -1, shared / lengths)))
    return order
