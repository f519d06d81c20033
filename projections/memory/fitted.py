"""Written by tools/fit_ranker.py. Fit them again; do not tune them by hand."""

PLAIN = {
    "bias": -1.193,
    "relevance": 0.501,
    "keywords": 0.455,
    "context": 1.008,
    "whole": 0.557,
    "alone": 0.291,
    "length": 0.071,
    "speaker": 0.602,
    "date": 1.284,
    "when": 0.615,
    "asking": -0.128,
}

WITH_WORDS = {
    "bias": -2.369,
    "relevance": 0.208,
    "keywords": 0.234,
    "context": 1.063,
    "whole": 0.362,
    "alone": 0.258,
    "length": 0.038,
    "speaker": 0.533,
    "date": 1.147,
    "when": 0.632,
    "asking": -0.183,
    "own_words": 0.887,
    "with_the_last": 0.508,
    "with_those_around": 1.487,
}
